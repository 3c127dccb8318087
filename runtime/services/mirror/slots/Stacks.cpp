//===- Stacks.cpp - Give stacks their slots -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/slots/Stacks.h"
#include "os/Memory.h"
#include "services/mirror/slots/Pages.h"
#include "services/mirror/slots/Spare.h"

using namespace backstop;

static constexpr uintptr_t MiB = 1 << 20, GiB = 1 << 30;

static uintptr_t softLimit(int Resource) {
  return os::getLimit(Resource).rlim_cur;
}

static Range pagesFor(uintptr_t Origin, Range Addresses) {
  return slotsOf(Origin, Addresses).outerPages();
}

bool backstop::hasSlots(uintptr_t Origin, Range Addresses) {
  return isWhole(Origin) ||
         headerOf(Origin)
             .Mapped.firstGapIn(pagesFor(Origin % PageSize, Addresses))
             .empty();
}

/// A whole mirror that shrinks keeps the slots that have been touched, and a
/// margin below. Returns false if the mirror is not whole.
static bool touchSlots(uintptr_t Origin, Range Addresses) {
  if (!isWhole(Origin))
    return false;
  unsigned &Touching = headerOf(Origin).Touching;
  __atomic_add_fetch(&Touching, 1, __ATOMIC_SEQ_CST);
  const bool IsStillWhole = isWhole(Origin);
  for (uintptr_t Depth = 0; IsStillWhole && Depth < Addresses.size();
       Depth += Margin)
    arch::touchByte(Origin + (Addresses.End - 1 - Depth) / 2);
  __atomic_sub_fetch(&Touching, 1, __ATOMIC_RELEASE);
  return IsStillWhole;
}

static long map(uintptr_t Origin, Range Addresses, bool IsNeeded) {
  if (touchSlots(Origin, Addresses) || hasSlots(Origin, Addresses))
    return 0;
  MirrorHeader &Header = headerOf(Origin);
  long Error = 0;
  auto Map = [&] {
    Error = mapMissingPages(Origin, pagesFor(Origin, Addresses), IsNeeded);
  };
  // Linux itself keeps two threads from mapping one page, but the mirror may
  // still be shrinking.
  if (Header.IsEmulated ||
      __atomic_load_n(&Header.OwnsRegion, __ATOMIC_ACQUIRE))
    changeAlone(Header.Writer, Map);
  else
    Map();
  holdSpare(Origin);
  return Error;
}

long backstop::mapSlots(uintptr_t Origin, Range Addresses) {
  return map(Origin, Addresses, /*IsNeeded=*/true);
}

/// Maps the slots of the top of \p Stack, and leaves the rest to the kernel.
static long mapTopOf(uintptr_t Origin, Range Stack, uintptr_t Depth) {
  const Range Top = {Stack.End - Depth, Stack.End};
  if (long Error = mapSlots(Origin, Top))
    return Error;
  claimPages(Origin, pagesFor(Origin, Stack));
  // The size of a mapping counts against its growth. Mappings join only if they
  // have had the same advice, and this advice does no harm.
  const Range Pages = pagesFor(Origin, Top);
  os::advise(Pages.Start, Pages.size(), os::Advice::NoReadAhead);
  return 0;
}

/// Counts \p Pages against the share of \p Limit that slots may take before
/// they are needed. Returns false if they do not fit.
static bool mayMapAhead(uintptr_t Origin, Range Pages, uintptr_t Limit) {
  const uintptr_t Most = min<uintptr_t>(Limit / 32 / PageSize, UINT32_MAX);
  const uintptr_t Count = Pages.size() / PageSize;
  unsigned &Taken = headerOf(Origin).PagesAhead;
  unsigned Before = __atomic_load_n(&Taken, __ATOMIC_RELAXED);
  do
    if (Before + Count > Most)
      return false;
  while (!__atomic_compare_exchange_n(&Taken, &Before, Before + Count,
                                      /*weak=*/false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED));
  return true;
}

void backstop::stopMappingAhead(uintptr_t Origin) {
  __atomic_store_n(&headerOf(Origin).PagesAhead, UINT32_MAX, __ATOMIC_RELAXED);
}

long backstop::mapStack(uintptr_t Origin, Range Stack) {
  MirrorHeader &Header = headerOf(Origin);
  if (Stack.size() <= 2 * InitialDepth || hasSlots(Origin, Stack) ||
      Header.IsEmulated)
    return mapSlots(Origin, Stack);
  // Growth ends in a fault if the program later lowers RLIMIT_STACK or uses up
  // its address space. So it is relied on only where addresses are scarce.
  const Range Pages = pagesFor(Origin, Stack);
  const uintptr_t Limit = softLimit(RLIMIT_AS);
  if (Limit == RLIM_INFINITY || Pages.size() > softLimit(RLIMIT_STACK))
    return mapSlots(Origin, Stack);
  if (mayMapAhead(Origin, Pages, Limit) &&
      !map(Origin, Stack, /*IsNeeded=*/false))
    return 0;
  __atomic_store_n(&Header.HasGrowingSlots, true, __ATOMIC_RELAXED);
  return mapTopOf(Origin, Stack, InitialDepth);
}

Range backstop::mainStackBelow(uintptr_t Origin, uintptr_t Top) {
  // Linux leaves this much room below the main stack, whatever its limit. An
  // emulator's stack has a fixed size, which the limit may understate.
  constexpr uintptr_t LeastRoom = 128 * MiB;
  const uintptr_t Depth =
      headerOf(Origin).IsEmulated
          ? min(max(softLimit(RLIMIT_STACK), 16 * MiB), 8 * LeastRoom)
          : LeastRoom;
  return {Top - Depth, Top + WindowSize / 4};
}

long backstop::mapMainStack(uintptr_t Origin, uintptr_t Top) {
  if (isWhole(Origin))
    return 0;
  Range Stack = mainStackBelow(Origin, Top);
  if (headerOf(Origin).IsEmulated)
    return mapSlots(Origin, Stack);
  // The slots grow as the stack does, also if the program raises its limit.
  Stack.Start = Top - min(max(softLimit(RLIMIT_STACK), 4 * GiB), 1024 * GiB);
  return mapTopOf(Origin, Stack, InitialDepth + WindowSize / 4);
}

/// How deep the stacks in \p Window can be, up to a bound that keeps a large
/// neighbour from costing much. A stack has no holes.
static uintptr_t deepestStackIn(Range Window) {
  const uintptr_t Most = min(min(softLimit(RLIMIT_AS) / 32, GiB), Window.Start);
  uintptr_t Depth = Margin;
  while (Depth < Most && !os::checkMapped(Window.Start - Depth, Depth))
    Depth *= 2;
  return Depth;
}

long backstop::mapWindow(uintptr_t Origin, Range Window) {
  if (hasSlots(Origin, withMargin(Window)))
    return 0;
  if (map(Origin, withMargin(Window), /*IsNeeded=*/false))
    return mapTopOf(Origin, withMargin(Window), WindowSize);

  // Deeper slots are seldom needed, so it is no error if there is no room.
  auto Below = [&](uintptr_t Depth) {
    return Window.Start - min(Depth, Window.Start);
  };
  // Valgrind takes the questions of deepestStackIn() for reads.
  uintptr_t Listed = 4 * Margin;
  if (!headerOf(Origin).IsEmulated) {
    // Any window whose margin is listed as mapped skips this search. So the
    // list ends a margin below the memory that the search has seen: a stack
    // that is mapped later may start further down, and reach deeper.
    const uintptr_t Depth = deepestStackIn(Window);
    Listed = min(Depth / 2 + Margin, Depth);
    if (Listed < Depth)
      fillPages(Origin, pagesFor(Origin, {Below(Depth), Below(Listed)}));
  }
  map(Origin, {Below(Listed), Window.End}, /*IsNeeded=*/false);
  return 0;
}
