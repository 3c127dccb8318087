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

#ifndef BACKSTOP_CORE_UNWIND_H
#define BACKSTOP_CORE_UNWIND_H

#include "arch/x86_64/Context.h"
#include "base/Base.h"

namespace backstop {

/// A function in mid-call: Pc is a return address into it, and Sp is the stack
/// pointer once that call has returned.
struct Frame {
  uintptr_t Pc, Sp, Bp;
  /// The function was stopped by a signal instead, just before Pc.
  bool Interrupted = false;
  /// The second stack pointer of code that keeps its return addresses on a
  /// stack of their own. After a call from there to other code it need not be
  /// known.
  uintptr_t R14 = 0;
  /// The base of the loader's frames for lazy binding, or zero if not known.
  uintptr_t Bx = 0;

  /// The frame that a signal has stopped.
  static Frame from(const mcontext_t &Machine) {
    auto Get = [&](arch::Register Which) {
      return arch::getRegister(Machine, Which);
    };
    using arch::Register;
    return {Get(Register::Pc),     Get(Register::Sp),
            Get(Register::Fp),     /*Interrupted=*/true,
            Get(Register::DataSp), Get(Register::FrameBase)};
  }

  /// The frame of the function that calls this.
  __attribute__((always_inline)) static Frame current() {
    Frame Own = {0, 0, 0, /*Interrupted=*/true};
    arch::readOwnRegisters(Own.Pc, Own.Sp, Own.Bp, Own.R14, Own.Bx);
    return Own;
  }

  /// Returns whichever stack pointer is on the data stack.
  uintptr_t dataSp() const;

  /// An address within the instruction that the function is executing.
  uintptr_t instruction() const { return Pc - !Interrupted; }
};

/// Gives a mechanism's copy of the return address at \p Slot, or zero. It may
/// be left over from an earlier call, if the slot's present owner saved none.
using SavedReturnAddress = uintptr_t (*)(uintptr_t Slot);

/// A boundary routine is one that a mechanism puts between a caller and its
/// callee. Returns that caller if \p Start is one, and otherwise \p Start.
Frame skipBoundary(Frame Start);

/// The nearest caller of \p Start that is at \p Pc, or else \p Start.
Frame skipTo(Frame Start, uintptr_t Pc);

/// The return address that the function at \p Pc has stored as \p Address.
uintptr_t decodeReturnAddress(uintptr_t Pc, uintptr_t Address);

struct StackTrace {
  static constexpr unsigned MaxSize = 128;

  /// Each lies within the instruction that its frame was executing.
  uintptr_t Pcs[MaxSize];
  unsigned Size = 0;
  /// How many came from saved copies, because the stack's were overwritten.
  unsigned Restored = 0;

  /// Appends \p Start and its callers, up to \p Limit in all. \p Saved may be
  /// null.
  void unwind(Frame Start, SavedReturnAddress Saved, unsigned Limit = MaxSize);
};

/// The top of a stack as it once was.
struct RecordedStack {
  static constexpr unsigned MaxSize = 16;

  /// What happened there, as in "freed".
  const char *Action;
  unsigned Thread, Size;
  uintptr_t Pcs[MaxSize];
};

} // namespace backstop

#endif // BACKSTOP_CORE_UNWIND_H
