//===- Unwind.cpp - Walking through the boundary --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These hooks tell the shared unwinder, and other readers of the stack, what
// the unwind tables of the boundary routines cannot.
//
//===----------------------------------------------------------------------===//

#include "core/Unwind.h"
#include "abi/SplitStack.h"
#include "core/FrameRule.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/Unwind.h"
#include "mechanisms/splitstack/Words.h"
#include "os/Peek.h"

using namespace backstop;

constexpr uintptr_t Word = sizeof(uintptr_t);

/// The word in which a call out from the data stack pointer \p Sp has parked
/// the return stack's pointer.
static uintptr_t peekParked(uintptr_t Sp) {
  return peekOrZero(splitstack::returnStackOrigin() - BACKSTOP_SKEW + Sp / 2 +
                    BACKSTOP_PARKED);
}

void splitstack::recoverRegisters(const FrameRule &Rule, Frame &Boundary) {
  const uintptr_t Origin = returnStackOrigin() - BACKSTOP_SKEW;
  if (Rule.CfaBase == DwarfRbx) // In the stub that calls a signal handler.
    Boundary.Bx = Boundary.Sp + 2 * Word;
  else if (Rule.CfaBase == NoRegister) // In a call out of protected code.
    Boundary.R14 = peekParked(Boundary.Sp);
  else if (Rule.CfaBase == DwarfR14 && Boundary.Sp % 2 &&
           isInReturnStacks(Boundary.Sp)) // In an entry.
    Boundary.R14 = 2 * (Boundary.Sp + Word - Origin) + Word;
}

uintptr_t splitstack::identifyCallSite(uintptr_t Slot) {
  const uintptr_t Parked = withoutTag(peekParked(Slot + Word));
  if (!isInReturnStacks(Parked))
    return 0;
  // A small frame's calls go through one more routine, which adds padding.
  const bool IsPadded = peekOrZero(Parked + Word) == BACKSTOP_PADDING_MARK;
  return peekOrZero(IsPadded ? Parked + 2 * Word : Parked);
}
