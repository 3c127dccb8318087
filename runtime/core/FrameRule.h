//===- FrameRule.h - What .eh_frame says about one instruction --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of DWARF call frame information that a stack trace needs on x86-64:
// where the frame ends, where rbx and rbp were saved, and the split stack's
// rules for r14, rsp and the return address. The system's unwinder cannot
// serve, because it crashes on a smashed stack and needs libgcc.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_FRAMERULE_H
#define BACKSTOP_CORE_FRAMERULE_H

#include "arch/x86_64/Registers.h"
#include "base/Base.h"

namespace backstop {

/// How to find the value that a register has in the caller.
struct RegisterRule {
  enum {
    Usual,        ///< As the ABI has it, if nothing was saved.
    AtOffset,     ///< Saved Operand bytes from the canonical frame address.
    InRegister,   ///< Operand is that register.
    AtExpression, ///< Operand points to an expression for where it was saved.
    IsExpression, ///< The same, for its value.
  } Kind;
  intptr_t Operand;
};

struct FrameRule {
  uintptr_t FunctionStart, FunctionEnd;

  /// The canonical frame address, normally just above the return address, is
  /// CfaOffset from this register. With NoRegister it is CfaExpression's value.
  DwarfRegister CfaBase;
  intptr_t CfaOffset;
  uintptr_t CfaExpression;
  /// The instruction before which rbp became CfaBase.
  uintptr_t FramePointerSetAt;

  RegisterRule Rbx, Rbp, R14, ReturnAddress;

  bool IsOutermost;
  /// Whether this is one of the routines between split-stack code and the rest.
  bool IsBoundary;
  bool IsSignalFrame;
};

/// Returns false if \p Pc has no call frame information that we understand.
bool findFrameRule(uintptr_t Pc, FrameRule &Rule);

/// Finds the rule for \p Pc without system calls, in a function's \p Entry that
/// is known to be sound.
bool readFrameRule(uintptr_t Entry, uintptr_t Pc, FrameRule &Rule);

/// Whether \p Address lies in a module's code but in none of the functions that
/// its unwind table lists. If so, gives the end of the function before, or
/// zero, and the start of the function after, or the highest address.
bool findUnwindGap(uintptr_t Address, uintptr_t &Start, uintptr_t &End);

/// A frame's registers by DWARF's numbers, with its pc in the return address's
/// place. Those that are not known are zero.
using RegisterValues = uintptr_t[DwarfReturnAddress + 1];

/// Gives zero if the expression is beyond us, or reads what is not there.
uintptr_t evaluate(uintptr_t Expression, const RegisterValues &Registers,
                   uintptr_t Cfa);

} // namespace backstop

#endif // BACKSTOP_CORE_FRAMERULE_H
