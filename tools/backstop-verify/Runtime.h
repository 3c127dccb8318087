//===- Runtime.h - Recognise the runtime's routines -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instrumented code calls the hidden routines of abi/Symbols.def. They are
// known by their first instructions, so that stripping changes nothing. The
// rest of their code is trusted.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_RUNTIME_H
#define BACKSTOP_VERIFY_RUNTIME_H

#include "Binary.h"
#include "Decoder.h"

namespace backstop::verify {

enum class RoutineKind : uint8_t {
  None,
  // The shadow stack.
  Abort,
  Recover,
  EnterEarly,
  EnterThread,
  Push,
  PushAt,
  Pop,
  PopAt,
  Resync,
  // Range checks.
  CheckCode,
  CheckOffsetFromGS,
  CheckReturnStacks,
  AddGSBase,
  // Diversification.
  Tripwire,
  // The split stack.
  MoveAnchor,
  // These go on to the function in r11.
  Enter,
  CallAny,
  CallSplitEntry,
};

struct Routine {
  RoutineKind Kind = RoutineKind::None;
  /// Where Abort and Recover take the expected address.
  Register Argument = NoRegister;

  /// Whether it runs none of the program's code, and leaves its memory alone.
  bool isInert() const {
    return Kind != RoutineKind::None && Kind < RoutineKind::Enter;
  }
  bool neverReturns() const {
    return Kind == RoutineKind::Abort || Kind == RoutineKind::Tripwire;
  }
  bool passesOn() const { return Kind >= RoutineKind::Enter; }
  RegisterSet changes() const;
};

/// A kernel has routines of its own, which are known by their names.
Routine findKernelRoutine(const Binary &File, uint64_t Address);

Routine recogniseRoutine(const Binary &File, const Decoder &X86,
                         uint64_t Address);

/// The address of the read-only word that the EnterThread routine at \p Address
/// takes for an offset from the thread pointer.
uint64_t findThreadOffset(const Binary &File, const Decoder &X86,
                          uint64_t Address);

/// The addresses of the split stack's variables.
struct SplitVariables {
  uint64_t Origin = 0, Start = 0, Size = 0, Bound = 0;
};

/// \p Address is that of an Enter or a CheckReturnStacks routine.
SplitVariables findSplitVariables(const Binary &File, const Decoder &X86,
                                  uint64_t Address);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_RUNTIME_H
