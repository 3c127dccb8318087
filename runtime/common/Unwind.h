//===- Unwind.h - Stack traces of smashed stacks ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Walks a stack whose return addresses and saved frame pointers may all have
// been overwritten. It never faults; where the evidence runs out, it stops.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_COMMON_UNWIND_H
#define BACKSTOP_COMMON_UNWIND_H

#include "common/Base.h"

namespace backstop {

/// A function in mid-call: Pc is a return address into it, and Sp is the stack
/// pointer once that call has returned.
struct Frame {
  uintptr_t Pc, Sp, Bp;
  /// The function was stopped by a signal instead, just before Pc.
  bool Interrupted = false;

  /// An address within the instruction that the function is executing.
  uintptr_t instruction() const { return Pc - !Interrupted; }
};

/// Gives a mechanism's copy of the return address at \p Slot, or zero. It may
/// be left over from an earlier call, if the slot's present owner saved none.
using SavedReturnAddress = uintptr_t (*)(uintptr_t Slot);

struct StackTrace {
  static constexpr unsigned MaxSize = 128;

  /// Each lies within the instruction that its frame was executing.
  uintptr_t Pcs[MaxSize];
  unsigned Size = 0;
  /// How many came from saved copies, because the stack's were overwritten.
  unsigned Restored = 0;

  /// Appends \p Start and its callers. \p Saved may be null.
  void unwind(Frame Start, SavedReturnAddress Saved);
};

} // namespace backstop

#endif // BACKSTOP_COMMON_UNWIND_H
