//===- Functions.h - Helpers for functions in the IR ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_FUNCTIONS_H
#define BACKSTOP_SUPPORT_FUNCTIONS_H

#include "llvm/IR/CallingConv.h"
#include "llvm/IR/DerivedTypes.h"

namespace llvm {
class CallBase;
class Function;
} // namespace llvm

namespace backstop {

/// Whether the address of one of \p F's blocks is taken.
bool hasLabels(const llvm::Function &F);

/// Whether \p F replaces its return address through __builtin_eh_return.
bool callsEHReturn(const llvm::Function &F);

/// Whether \p CC passes nothing in r11 or r14, and has the caller remove the
/// arguments.
bool isCommonConvention(llvm::CallingConv::ID CC);

/// Replaces \p Old by a call, or by an invoke if it is one, and returns that.
llvm::CallBase &replaceCall(llvm::CallBase &Old, llvm::FunctionCallee Callee,
                            llvm::ArrayRef<llvm::Value *> Arguments);

/// Adds the calls of -finstrument-functions-after-inlining and its kin, which
/// ask for the return address. The code generator would add them too late for
/// a mechanism to correct that.
void addProfilingCallsNow(llvm::Function &F);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_FUNCTIONS_H
