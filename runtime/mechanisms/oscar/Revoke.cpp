//===- Revoke.cpp - Making pages inaccessible -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Revoke.h"
#include "core/Print.h"
#include "mechanisms/oscar/BlockMap.h"
#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/Limits.h"
#include "mechanisms/oscar/Poisoner.h"
#include "mechanisms/oscar/Slab.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

namespace backstop::oscar {

static bool isMapped(const View &Parent, uintptr_t Page) {
  if (Page < Parent.Start || Page >= Parent.End)
    return false;
  if (Page >= Parent.Frontier)
    return true;
  const Block *Entry = entryOf(Page);
  return isBlock(Entry) ? !(Entry->Unmapped >> Page / PageSize % BlockPages & 1)
                        : Entry != nullptr;
}

/// Returns the change in the number of mappings if a range is unmapped: from -1
/// to 1.
static int costOfUnmapping(const View &Parent, uintptr_t Start, uintptr_t End) {
  return isMapped(Parent, Start - PageSize) + isMapped(Parent, End) - 1;
}

/// Returns false if no mapping is left for a split, and \p MayFail is set.
static bool unmap(uintptr_t Start, uintptr_t End, int Cost, bool MayFail) {
  const long Result = os::unmap(Start, End - Start);
  if (Result == -ENOMEM && MayFail && !Parameters->StopsAtLimit) {
    noteNoMappingLeft();
    return false;
  }
  if (failed(Result))
    failToRevoke(Result);
  if (Cost)
    countMappings(Cost);
  return true;
}

void unmapWhole(uintptr_t Start, size_t Size) {
  unmap(Start, Start + Size, -1, /*MayFail=*/false);
}

static int costOfUnmapping(const Block &Home, uint64_t Run) {
  return costOfUnmapping(*Home.Parent, Home.startOf(Run), Home.endOf(Run));
}

static bool unmapRun(Block &Home, uint64_t Run, bool MayDefer) {
  const int Cost = costOfUnmapping(Home, Run);
  if ((Cost > 0 && MayDefer && mustSpareMappings()) ||
      !unmap(Home.startOf(Run), Home.endOf(Run), Cost, MayDefer))
    return false;
  Home.Unmapped |= Run;
  return true;
}

static bool unmapBlocks(View &Parent, uintptr_t Start, uintptr_t End,
                        bool MayFail) {
  if (!unmap(Start, End, costOfUnmapping(Parent, Start, End), MayFail))
    return false;
  setEntries(Start, End, nullptr);
  return true;
}

/// Installs guard markers, or returns false. Locked memory and sandboxes may
/// refuse them at any time.
static bool mark(View &Parent, uintptr_t Start, uintptr_t End) {
  if (Parameters->UsesRemap ||
      !heap::installMarkers(Start, End - Start, !areMappingsPlentiful()))
    return false;
  return Parent.HasMarkers = true;
}

/// Poisons pages in place of marking them, if mappings are scarce.
static bool poison(View &Parent, uintptr_t Start, uintptr_t End) {
  if (areMappingsPlentiful() || !poisonPages(Parent, Start, End))
    return false;
  return Parent.HasMarkers = true;
}

bool unmapDedicated(const View &Own, bool MaySplit) {
  // The kernel merges adjacent private views.
  const bool IsPrivate = !Own.Memory.Source;
  if (IsPrivate && !MaySplit &&
      os::hasMapping(Own.Start - PageSize, PageSize) &&
      os::hasMapping(Own.End, PageSize))
    return false;
  return unmap(Own.Start, Own.End, -1, /*MayFail=*/IsPrivate);
}

bool revokeDedicated(View &Own) {
  // Markers take page tables, and few objects can be larger than this.
  constexpr size_t MaxMarkedSize = 2 * SpanSize;
  const size_t Size = Own.End - Own.Start;
  if (unmapDedicated(Own, areMappingsPlentiful() || Size > MaxMarkedSize))
    return true;
  if (mark(Own, Own.Start, Own.End) || poison(Own, Own.Start, Own.End))
    return false;
  if (!mustSpareMappings() && unmapDedicated(Own, /*MaySplit=*/true))
    return true;
  heap::releasePages(Own.Start, Size);
  noteDeferral();
  return false;
}

/// Poisons the pages \p Wanted, if unmapping their \p Run would cost a mapping.
static bool poison(Block &Home, uint64_t Run, uint64_t Wanted) {
  bool Works = costOfUnmapping(Home, Run) > 0;
  forEachRun(Wanted, [&](uint64_t Part) {
    Works = Works && poison(*Home.Parent, Home.startOf(Part), Home.endOf(Part));
  });
  return Works;
}

/// Leaves pending pages accessible. Private ones can still give back memory.
static void defer(Block &Home, uint64_t Pages) {
  forEachRun(Pages & ~Home.Deferred, [&](uint64_t Run) {
    if (!Home.Parent->Memory.Source)
      heap::releasePages(Home.startOf(Run),
                         Home.endOf(Run) - Home.startOf(Run));
    noteDeferral();
  });
  Home.Deferred |= Pages;
}

static uint64_t idlePages(const Block &Home) {
  return ~(Home.Open | Home.Held | Home.Unmapped);
}

uint64_t revokePending(Block &Home) {
  // A pool reuses its memory whatever happens here.
  const bool MayDefer = !Home.Parent->IsInPool;
  uint64_t Revoked = Home.Pending & Home.Unmapped;
  // Pages that are dead or were never used join pending ones into one range.
  forEachRun(idlePages(Home), [&](uint64_t Run) {
    const uint64_t Wanted = Run & Home.Pending;
    if (!Wanted)
      return;
    if (mark(*Home.Parent, Home.startOf(Wanted), Home.endOf(Wanted)) ||
        poison(Home, Run, Wanted) || unmapRun(Home, Run, MayDefer))
      Revoked |= Wanted;
    else
      defer(Home, Wanted);
  });
  return Revoked;
}

static uintptr_t endOfTombstones(const View &Parent, uintptr_t From) {
  while (From < Parent.Frontier && entryOf(From) == tombstone())
    From += BlockSize;
  return From;
}

bool revokeBlock(Block &Dead) {
  View &Parent = *Dead.Parent;
  if (!Dead.Unmapped) {
    uintptr_t Start = Dead.Start;
    while (Start > Parent.Start && entryOf(Start - BlockSize) == tombstone())
      Start -= BlockSize;
    const uintptr_t End = endOfTombstones(Parent, Dead.Start + BlockSize);
    const bool FreesTable = alignUp(Start, SpanSize) + SpanSize <= End;
    if ((costOfUnmapping(Parent, Start, End) <= 0 ||
         (FreesTable && areMappingsPlentiful())) &&
        unmapBlocks(Parent, Start, End, /*MayFail=*/true))
      return true;
    if (revokePending(Dead) != Dead.Pending)
      return false;
    if (!Dead.Unmapped) {
      setEntry(Dead.Start, tombstone());
      return true;
    }
  }
  forEachRun(~Dead.Unmapped, [&](uint64_t Run) {
    if (!unmapRun(Dead, Run, /*MayDefer=*/!Parent.IsInPool))
      defer(Dead, Run & Dead.Pending);
  });
  if (~Dead.Unmapped)
    return false;
  setEntry(Dead.Start, nullptr);
  return true;
}

bool moveBlock(Block &Empty, uintptr_t To) {
  const int Cost = costOfUnmapping(Empty, ~uint64_t(0));
  if (failed(os::move(Empty.Start, BlockSize, To, BlockSize)))
    return false;
  Empty.Unmapped = ~uint64_t(0);
  countMappings(Cost + 1);
  return true;
}

void unmapTombstones(View &Dead) {
  // What stays mapped for lack of mappings has no accessible object.
  forEachEntry(Dead, [&](uintptr_t At, Block *) {
    unmapBlocks(Dead, At, endOfTombstones(Dead, At), /*MayFail=*/true);
  });
}

bool unmapTail(View &Parent, uintptr_t From) {
  if (!unmap(From, Parent.End, costOfUnmapping(Parent, From, Parent.End),
             /*MayFail=*/true))
    return false;
  Parent.End = From;
  return true;
}

bool unmapDeadPages(View &Parent) {
  bool Unmapped = false;
  forEachEntry(Parent, [&](uintptr_t At, Block *Entry) {
    if (!areMappingsPlentiful())
      return;
    if (isBlock(Entry)) {
      forEachRun(idlePages(*Entry), [&](uint64_t Run) {
        Unmapped |= unmapRun(*Entry, Run, /*MayDefer=*/true);
      });
    } else {
      Unmapped |= unmapBlocks(Parent, At, endOfTombstones(Parent, At),
                              /*MayFail=*/true);
    }
  });
  return Unmapped;
}

static void restoreAlias(Backing From, uintptr_t Start, uintptr_t End) {
  if (Start == End)
    return;
  if (const long Result = mapAlias(From, End - Start, Start); failed(Result))
    fatal("fork-failed", "the child cannot map its heap: %s",
          describeError(Result));
}

static void restoreRemapped(View &Parent) {
  forEachEntry(Parent, [](uintptr_t, Block *Home) {
    for (unsigned Page = 0; Page < BlockPages; ++Page)
      if (Home->backing(Page).Source && !(Home->Unmapped >> Page & 1))
        restoreAlias(Home->backing(Page), Home->page(Page),
                     Home->page(Page + 1));
  });
}

static void restoreMappings(View &Parent) {
  uintptr_t Start = Parent.Start, End = Start;
  auto Add = [&](uintptr_t From, uintptr_t To) {
    if (From != End) {
      restoreAlias(
          {Parent.Memory.Source, Parent.Memory.Offset + (Start - Parent.Start)},
          Start, End);
      Start = From;
    }
    End = To;
  };
  forEachEntry(Parent, [&](uintptr_t At, Block *Entry) {
    if (!isBlock(Entry))
      return Add(At, At + BlockSize);
    forEachRun(~Entry->Unmapped, [&](uint64_t Run) {
      Add(Entry->startOf(Run), Entry->endOf(Run));
    });
  });
  Add(Parent.Frontier, Parent.End);
  Add(0, 0);
}

static void restoreMarkers(View &Parent) {
  uintptr_t Done = 0;
  forEachEntry(Parent, [&](uintptr_t At, Block *Entry) {
    if (isBlock(Entry)) {
      forEachRun(idlePages(*Entry), [&](uint64_t Run) {
        // The memory of pending pages has not been reused.
        if (!mark(Parent, Entry->startOf(Run), Entry->endOf(Run)) &&
            !poison(*Entry, Run, Run) &&
            !unmapRun(*Entry, Run, /*MayDefer=*/!(Run & ~Entry->Pending)))
          defer(*Entry, Run);
      });
    } else if (At >= Done) {
      Done = endOfTombstones(Parent, At);
      if (!mark(Parent, At, Done) && !poison(Parent, At, Done))
        unmapBlocks(Parent, At, Done, /*MayFail=*/false);
    }
  });
}

void restoreView(View &Parent, bool WasInterrupted) {
  if (Parent.Is == View::Kind::Remapped)
    return restoreRemapped(Parent);
  if (!Parent.Memory.Source)
    return;
  if (Parent.Is == View::Kind::Dedicated) {
    // Its object is dead only if the handler has interrupted the free.
    if (const Block *Home = entryOf(Parent.Start); !isBlock(Home) || Home->Held)
      restoreMappings(Parent);
    return;
  }
  restoreMappings(Parent);
  if (Parent.HasMarkers || WasInterrupted)
    restoreMarkers(Parent);
}

} // namespace backstop::oscar
