//===- ReturnStacks.cpp - Return stacks in the mirror ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Slots that have been added to core dumps stay so: libc reuses its stacks, and
// the slots of neighbouring ones share a mapping.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/ReturnStacks.h"
#include "core/Sealed.h"
#include "os/Memory.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"
#include "services/mirror/slots/Header.h"
#include "services/mirror/slots/Pages.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;
using namespace backstop::splitstack;

/// It is read-only, as is the copy that each split-stack module keeps.
BACKSTOP_SEALED_AT_START_UP static Sealed<uintptr_t> HeldOrigin;

uintptr_t splitstack::returnStackOrigin() {
  return __atomic_load_n(&*HeldOrigin, __ATOMIC_ACQUIRE);
}

bool splitstack::isInReturnStacks(uintptr_t Address) {
  const uintptr_t Origin = returnStackOrigin();
  return Origin && pagesOfMirror(Origin).contains(Address) &&
         isInMirror(Origin, Address);
}

/// Returns the end of the pages that it has added.
static uintptr_t dumpSlotsOf(Range Stack) {
  Range Pages = slotsOf(returnStackOrigin(), Stack).outerPages();
  os::advise(Pages.Start, Pages.size(), os::Advice::IncludeInDumps);
  return Pages.End;
}

static void dumpMainReturnStack() {
  // A dump that goes to a pipe also holds the pages that were never used.
  constexpr uintptr_t MaxDepth = 256 << 20;
  const uintptr_t Top = stackTop(), Limit = os::getLimit(RLIMIT_STACK).rlim_cur;
  const uintptr_t End = dumpSlotsOf({Top - min(Limit, MaxDepth), Top});
  // That has split the mapping. These slots belong to the environment.
  if (isWhole(returnStackOrigin()) && isInReturnStacks(End))
    deterLocking(End);
}

void splitstack::holdReturnStacks() {
  const uintptr_t Origin = recordOrigin();
  __atomic_store_n(&HeldOrigin.unseal(), Origin, __ATOMIC_RELEASE);
  HeldOrigin.seal();
  // The threads' kernel stacks take all that a program can spare of a limit.
  stopMappingAhead(Origin);
  dumpMainReturnStack();
}

/// The slots of a thread split a whole mirror's mapping too, but those next to
/// them may be in use. The vDSO and its data lie above the threads' stacks, and
/// are never one.
static void deterLockingAboveThreads() {
  static bool Done;
  const uintptr_t Origin = returnStackOrigin();
  if (!isWhole(Origin) || __atomic_exchange_n(&Done, true, __ATOMIC_RELAXED))
    return;
  if (const uintptr_t Vdso = getauxval(AT_SYSINFO_EHDR))
    deterLocking(alignDown(Origin + Vdso / 2 - PageSize / 2, PageSize));
}

void splitstack::dumpThreadReturnStack() {
  if (!returnStackOrigin())
    return;
  if (Range Stack = findThreadStack(); !Stack.empty()) {
    deterLockingAboveThreads();
    dumpSlotsOf(Stack);
  }
}
