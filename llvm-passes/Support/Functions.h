//===- Functions.h - Helpers for functions in the IR ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_FUNCTIONS_H
#define BACKSTOP_SUPPORT_FUNCTIONS_H

namespace llvm {
class Function;
} // namespace llvm

namespace backstop {

/// Whether the address of one of \p F's blocks is taken.
bool hasLabels(const llvm::Function &F);

/// Adds the calls of -finstrument-functions-after-inlining and its kin, which
/// ask for the return address. The code generator would add them too late for
/// a mechanism to correct that.
void addProfilingCallsNow(llvm::Function &F);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_FUNCTIONS_H
