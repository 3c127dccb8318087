//===- ReturnsTwice.h - Find the calls that can return twice --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_RETURNSTWICE_H
#define BACKSTOP_SPLITSTACK_RETURNSTWICE_H

namespace llvm {
class BasicBlock;
class Module;
} // namespace llvm

namespace backstop::splitstack {

/// Marks setjmp and its kin, which Clang does not under -fno-builtin, and
/// adapts the indirect calls that may reach one of them.
void noteCallsThatReturnTwice(llvm::Module &M);

/// Whether \p BB holds nothing but a call that returns twice.
bool isIsolatedCall(const llvm::BasicBlock &BB);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_RETURNSTWICE_H
