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

static void unmap(uintptr_t Start, uintptr_t End, int Cost) {
  if (const long Result = os::unmap(Start, End - Start); failed(Result))
    failToRevoke(Result);
  if (Cost)
    countMappings(Cost);
}

void unmapWhole(uintptr_t Start, size_t Size) {
  unmap(Start, Start + Size, -1);
}

static bool unmapRun(Block &Home, uint64_t Run, bool MayDefer) {
  const uintptr_t Start = Home.startOf(Run), End = Home.endOf(Run);
  const int Cost = costOfUnmapping(*Home.Parent, Start, End);
  if (Cost > 0 && MayDefer && mustSpareMappings())
    return false;
  unmap(Start, End, Cost);
  Home.Unmapped |= Run;
  return true;
}

static void unmapBlocks(View &Parent, uintptr_t Start, uintptr_t End) {
  unmap(Start, End, costOfUnmapping(Parent, Start, End));
  setEntries(Start, End, nullptr);
}

/// Installs guard markers, or returns false. Locked memory and sandboxes may
/// refuse them at any time.
static bool mark(View &Parent, uintptr_t Start, uintptr_t End) {
  if (Parameters->UsesRemap || !heap::installMarkers(Start, End - Start))
    return false;
  return Parent.HasMarkers = true;
}

static uint64_t idlePages(const Block &Home) {
  return ~(Home.Open | Home.Held | Home.Unmapped);
}

uint64_t revokePending(Block &Home, bool MayDefer) {
  uint64_t Revoked = Home.Pending & Home.Unmapped;
  // Pages that are dead or were never used join pending ones into one range.
  forEachRun(idlePages(Home), [&](uint64_t Run) {
    const uint64_t Wanted = Run & Home.Pending;
    if (Wanted &&
        (mark(*Home.Parent, Home.startOf(Wanted), Home.endOf(Wanted)) ||
         unmapRun(Home, Run, MayDefer)))
      Revoked |= Wanted;
  });
  return Revoked;
}

static uintptr_t endOfTombstones(const View &Parent, uintptr_t From) {
  while (From < Parent.Frontier && entryOf(From) == tombstone())
    From += BlockSize;
  return From;
}

void revokeBlock(Block &Dead) {
  View &Parent = *Dead.Parent;
  if (!Dead.Unmapped) {
    uintptr_t Start = Dead.Start;
    while (Start > Parent.Start && entryOf(Start - BlockSize) == tombstone())
      Start -= BlockSize;
    const uintptr_t End = endOfTombstones(Parent, Dead.Start + BlockSize);
    const bool FreesTable = alignUp(Start, SpanSize) + SpanSize <= End;
    if (costOfUnmapping(Parent, Start, End) <= 0 ||
        (FreesTable && areMappingsPlentiful()))
      return unmapBlocks(Parent, Start, End);
    revokePending(Dead, /*MayDefer=*/false);
    if (!Dead.Unmapped)
      return setEntry(Dead.Start, tombstone());
  }
  forEachRun(~Dead.Unmapped,
             [&](uint64_t Run) { unmapRun(Dead, Run, /*MayDefer=*/false); });
  setEntry(Dead.Start, nullptr);
}

void unmapTombstones(View &Dead) {
  forEachEntry(Dead, [&](uintptr_t At, Block *) {
    unmapBlocks(Dead, At, endOfTombstones(Dead, At));
  });
}

void unmapTail(View &Parent, uintptr_t From) {
  unmap(From, Parent.End, costOfUnmapping(Parent, From, Parent.End));
  Parent.End = From;
}

bool unmapDeadPages(View &Parent) {
  bool Unmapped = false;
  forEachEntry(Parent, [&](uintptr_t At, Block *Entry) {
    if (!areMappingsPlentiful())
      return;
    if (isBlock(Entry)) {
      forEachRun(idlePages(*Entry), [&](uint64_t Run) {
        Unmapped |= unmapRun(*Entry, Run, /*MayDefer=*/false);
      });
    } else {
      unmapBlocks(Parent, At, endOfTombstones(Parent, At));
      Unmapped = true;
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
        if (!mark(Parent, Entry->startOf(Run), Entry->endOf(Run)))
          unmapRun(*Entry, Run, /*MayDefer=*/false);
      });
    } else if (At >= Done) {
      Done = endOfTombstones(Parent, At);
      if (!mark(Parent, At, Done))
        unmapBlocks(Parent, At, Done);
    }
  });
}

void restoreView(View &Parent) {
  if (Parent.Is == View::Kind::Remapped)
    return restoreRemapped(Parent);
  if (!Parent.Memory.Source)
    return;
  restoreMappings(Parent);
  if (Parent.HasMarkers)
    restoreMarkers(Parent);
}

} // namespace backstop::oscar
