//===- Crossings.cpp - Notice a return stack that has been replaced -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scheduler that copies stacks runs several tasks at one address. Unless it
// moves their return addresses too, a task comes back from its call of the
// scheduler to another task's. This finds that out before the first return.
//
// Only other protected code writes to a return stack. So a call out just notes
// that it is pending, and parks its pointer with the thread's tag. If protected
// code runs before the call is over, the runtime first suspends it: it adds a
// hash of the return stack to the parked copy, and changes the thread's tag.
// The copy then differs from r14, which takes the call's return to the slow
// path.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/Crossings.h"
#include "core/Print.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/SplitStackExports.h"
#include "mechanisms/splitstack/Thread.h"
#include "services/mirror/Layout.h"

using namespace backstop;
using namespace backstop::splitstack;

constexpr uintptr_t Word = sizeof(uintptr_t);

bool splitstack::isReturnStack(uintptr_t Address) {
  return Address % 2 && isInReturnStacks(Address);
}

/// Whether \p Value, at \p Place, points further up the same return stack.
static bool isAnchor(uintptr_t Place, uintptr_t Value, uintptr_t End) {
  return Value > Place && Value < End;
}

/// Hashes the words from \p Top to the return stack's start, or else to \p End
/// or to a frame of over \p MostFrame bytes. It may have been abandoned, so
/// nothing in it is trusted. This calls nothing, so that no return address is
/// spilt to the data stack.
__attribute__((noinline)) static uintptr_t hashOf(uintptr_t Top, uintptr_t End,
                                                  size_t MostFrame) {
  // Bounds what a call costs at the bottom of a deep recursion.
  constexpr unsigned MostWords = 4096;
  constexpr uintptr_t Multiplier = 0x9e3779b97f4a7c15;
  uintptr_t Hash = Top;
  for (unsigned Count = 0; Count < MostWords && Top + 4 * Word < End; ++Count) {
    const uintptr_t Value = loadWord(Top);
    if (isAnchor(Top, Value, End)) {
      if (Value - Top > MostFrame / 2)
        break;
      Top = Value;
      continue;
    }
    Top += Word;
    Hash = (Hash + (Value > Linked ? Value : loadWord(Top))) * Multiplier;
    if (Value > Linked)
      continue;
    const uintptr_t Outer = followLink(Top);
    if (Value == Unlinked || !isAnchor(Top, Outer, End))
      break;
    Top = Outer;
  }
  // So few bits tell nothing of the addresses.
  return (Hash >> TagShift | 1) << TagShift;
}

/// The furthest that the return stack at \p Top can reach.
static uintptr_t endOf(uintptr_t Top) {
  // A sparse mirror may have the program's code in it, but not this near.
  constexpr uintptr_t MostHeight = uintptr_t(1) << 36;
  return min(Top + MostHeight, returnStackOrigin() + MirrorSize);
}

uintptr_t splitstack::sealOf(uintptr_t Top) {
  return hashOf(Top, endOf(Top), SIZE_MAX);
}

void splitstack::reportReplaced() {
  fatal("return-stack-replaced",
        "a call comes back to protected code whose return addresses are no "
        "longer its own\nHINT: a scheduler that copies stacks, as greenlet and "
        "libaco do, must call __backstop_save_return_addresses and "
        "__backstop_restore_return_addresses from <backstop/backstop.h>. "
        "Otherwise the callee has returned twice without the attribute "
        "returns_twice, or its saved r14 has been overwritten.");
}

/// A call through a pointer changes its tag by this. If it returns a second
/// time, it is then not taken for a later call from the same frame.
static uintptr_t markOfSite(uintptr_t Top) {
  return ((loadWord(skipPadding(Top)) & BACKSTOP_SITE_BITS) | 2) << TagShift;
}

static void suspend() {
  ThreadState &ThisThread = thisThread();
  const uintptr_t Sp = ThisThread.Pending, Tag = ThisThread.Tag;
  if (Sp <= BACKSTOP_NOTHING_PENDING)
    return;
  ThisThread.Pending = BACKSTOP_NOTHING_PENDING;
  ThisThread.Tag = makeTag((Tag >> (TagShift + 1)) + 1);
  // The call may be over, or may end on another thread at any moment.
  const uintptr_t Place =
      returnStackOrigin() - BACKSTOP_SKEW + Sp / 2 + BACKSTOP_PARKED;
  if ((Place + BACKSTOP_SKEW) % Word || !isInReturnStacks(Place))
    return;
  const uintptr_t Parked = loadWord(Place), Top = withoutTag(Parked);
  if (!isReturnStack(Top) || !(Parked >> 63) ||
      (Parked - Top != Tag && Parked - Top != (Tag ^ markOfSite(Top))))
    return;
  // The word may span two cache lines, but its tag does not.
  static_assert(BACKSTOP_TAG_BITS == 16);
  uint16_t Expected = Parked >> TagShift;
  __atomic_compare_exchange_n(
      reinterpret_cast<uint16_t *>(Place + TagShift / 8), &Expected,
      (Parked + sealOf(Top)) >> TagShift, /*weak=*/false, __ATOMIC_RELAXED,
      __ATOMIC_RELAXED);
}

void __backstop_splitstack_suspend_v2() { suspend(); }

void __backstop_splitstack_resume_v2(uintptr_t Place, uintptr_t R14) {
  const uintptr_t Parked = loadWord(Place), Top = withoutTag(Parked);
  // Early code has no tag.
  if (Parked && Parked == Top && !(R14 >> 63))
    return;
  // An r14 that was never a parked pointer has just been overwritten.
  const bool WasParked = R14 >> 63 && isReturnStack(withoutTag(R14));
  if (!isReturnStack(Top) ||
      (WasParked && Parked != R14 && Parked != R14 + sealOf(Top)))
    reportReplaced();
  if (Parked != R14 && WasParked)
    suspend();
}

uintptr_t __backstop_splitstack_check_switch_v3(uintptr_t Place,
                                                size_t MostFrame,
                                                uintptr_t Expected) {
  // The words below the caller's anchor belong to this very call, and the
  // anchor itself may move.
  const uintptr_t Anchor = skipPadding(withoutTag(loadWord(Place))) + Word,
                  Above = loadWord(Anchor),
                  Top = isAnchor(Anchor, Above, endOf(Anchor)) ? Above : Anchor;
  const uintptr_t Found = hashOf(Top, endOf(Top), MostFrame);
  if (Expected && Found != Expected)
    reportReplaced();
  return Found;
}
