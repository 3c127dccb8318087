//===- Exemptions.h - The reads of code that are meant --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// -fsanitize=function reads a signature from the eight bytes before a function.
// Those loads are tagged in the IR, in a way that instruction selection hands
// on. Excluded functions also need the protection key while they run.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_EXEMPTIONS_H
#define BACKSTOP_XOM_EXEMPTIONS_H

namespace llvm {
class Function;
class MachineInstr;
} // namespace llvm

namespace backstop::xom {

void tagSignatureLoads(llvm::Function &F);
bool isSignatureLoad(const llvm::MachineInstr &MI);

/// Lets the thread read code from \p F's entry until it returns or throws.
void openKeyDuring(llvm::Function &F);

} // namespace backstop::xom

#endif // BACKSTOP_XOM_EXEMPTIONS_H
