//===- TrapUnreachable.h - Trap where control cannot go on ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM emits nothing for `unreachable`. So control that gets there, or comes
// back from a noreturn call, runs into the next block, which may lie behind a
// check. This pass ends such blocks with a trap, in any protected module.
//
// TargetOptions::TrapUnreachable would not do: it also puts a trap behind the
// jumps of __builtin_longjmp and __builtin_eh_return, which is malformed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_TRAPUNREACHABLE_H
#define BACKSTOP_TRAPUNREACHABLE_H

namespace backstop {

/// Runs once the blocks are final, and before the mechanisms add their own.
extern char &TrapUnreachablePassID;

} // namespace backstop

#endif // BACKSTOP_TRAPUNREACHABLE_H
