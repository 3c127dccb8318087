//===- Bag.cpp - Slots of one size for one heap ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Bag.h"
#include "mechanisms/freeguard/Guards.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

/// Returns the inverse of an odd number, modulo 2^64. Each of Newton's steps
/// doubles the number of bits that are right.
static uint64_t invert(uint64_t Odd) {
  uint64_t Inverse = Odd;
  for (unsigned Bits = 3; Bits < 64; Bits *= 2)
    Inverse *= 2 - Odd * Inverse;
  return Inverse;
}

/// Returns a mask of the slots from \p First to before \p End, within the group
/// of 64 that starts at \p Base. The two ranges must overlap.
static uint64_t bitsOf(size_t Base, size_t First, size_t End) {
  return ~uint64_t(0) << (max(First, Base) - Base) &
         ~uint64_t(0) >> (Base + 64 - min(End, Base + 64));
}

Bag *Bag::create(Heap &Owner, SizeClass &Class, size_t SlotSize, Canary Secret,
                 size_t Size, FastRandom &Rng) {
  const unsigned Shift = __builtin_ctzl(SlotSize);
  // Slots keep the alignment of their size, up to a granule.
  const size_t Lead =
      alignDown(Rng.below(Granule / 2), max(PageSize, size_t(1) << Shift));
  Size = min(Size, MaxSlots * SlotSize);
  Size = alignUp(
      max(Size - Rng.below(Size / 2), Lead + 4 * SlotSize + PageSize), Granule);
  const size_t PageCount = (Size - Lead) / PageSize;
  const size_t SlotCount = slotsIn(PageCount, SlotSize);
  const size_t GroupCount = alignUp(SlotCount, 64) / 64;

  ScopedLock Lock(ArenaMutex);
  size_t Gap;
  uintptr_t Base = cutBag(Size, Gap);
  if (!Base)
    return nullptr;
  auto *New = static_cast<Bag *>(
      cutMetadata(sizeof(Bag) + GroupCount * sizeof(Group) +
                  alignUp(PageCount, sizeof(Record)) +
                  (SlotCount + 2 * DefaultNeighbors) * sizeof(Record)));
  auto Fail = [&] {
    unmapPages(Base - Gap, Gap + Size);
    return nullptr;
  };
  if (!New)
    return Fail();
  New->Groups = reinterpret_cast<Group *>(New + 1);
  New->Pages = reinterpret_cast<Page *>(New->Groups + GroupCount);
  New->Records = reinterpret_cast<Record *>(
                     New->Pages + alignUp(PageCount, sizeof(Record))) +
                 DefaultNeighbors;
  New->QuickOwner = Parameters->freesQuickly() ? uintptr_t(&Owner) : NoHeap;
  New->Shift = Shift;
  New->ChunkShift = 64 - __builtin_clzl((GroupCount - 1) | 1);
  New->SlotCount = SlotCount;
  New->Start = Base + Lead;
  New->Inverse = invert(SlotSize >> Shift);
  New->SlotSize = SlotSize;
  New->Class = &Class;
  New->Secret = Secret;
  New->Owner = &Owner;
  New->PageCount = PageCount;
  New->Margin = Gap + Lead;
  return setExtent(Base, Size, New) ? New : Fail();
}

ObjectInfo Bag::objectAround(uintptr_t Address) const {
  size_t Index = (Address - Start) / SlotSize;
  if (Index >= SlotCount || !Records[Index].load().isLive())
    return {};
  return Records[Index].load().describe(slot(Index));
}

bool Bag::openRun(FastRandom &Rng) {
  const size_t First = Frontier;
  if (First >= SlotCount)
    return false;
  // Each page, or each slot if that is larger, has the same chance of being the
  // run's last.
  const unsigned Percent = Parameters->GuardPercent;
  const size_t Unit = max(PageSize, SlotSize);
  size_t Limit = First * SlotSize + Unit;
  while (Limit < size() && Rng.below(100 - Percent) >= Percent)
    Limit += Unit;
  // No slot ends on the guard page, unless the run would be empty otherwise.
  const size_t End = min<size_t>(
      max(alignDown(Limit, PageSize) / SlotSize, First + 1), SlotCount);
  const size_t GuardAt = alignUp(End * SlotSize, PageSize);
  const size_t FirstPage = First * SlotSize / PageSize;
  if (Pages[FirstPage] == Page::Hole && !mapRun(FirstPage, GuardAt / PageSize))
    return false;
  if (Page &Last = Pages[GuardAt / PageSize];
      Percent && Last != Page::Hole &&
      installRandomGuard(Start + GuardAt) == Guard::Mapping) {
    Last = Page::Protected;
    ++GuardMappings;
  }
  Frontier = (GuardAt + PageSize + SlotSize - 1) / SlotSize;

  for (size_t I = FirstPage; I < GuardAt / PageSize; ++I)
    Pages[I] = Page::Fresh;
  for (size_t Base = alignDown(First, 64); Base < End; Base += 64) {
    Group &Slots = Groups[Base / 64];
    Slots.Opened |= bitsOf(Base, First, End);
    Slots.Available |= bitsOf(Base, First, End);
    makeAvailable(max(Base, First));
  }
  return true;
}

SlotSet Bag::claim(unsigned Count) {
  uint64_t *Word = Summary;
  while (!*Word)
    ++Word;
  const size_t Index = (Word - Summary) * 64 + __builtin_ctzl(*Word);
  uint64_t &Available = Groups[Index].Available;
  const uint64_t Mask =
      Available & ~uint64_t(0) >> (64 - Count) << __builtin_ctzl(Available);
  if (!(Available &= ~Mask))
    *Word &= *Word - 1;
  return {Index * 64, Mask};
}

Growth Bag::commit(SlotSet Slots, size_t Prefault) {
  const size_t First = Slots.First + __builtin_ctzl(Slots.Mask);
  const size_t End = Slots.First + 64 - __builtin_clzl(Slots.Mask);
  const size_t EndPage = alignUp(End * SlotSize, PageSize) / PageSize;
  auto IsAbsent = [&](size_t I) {
    return Pages[I] == Page::Fresh || Pages[I] == Page::Released;
  };
  Growth Added;
  for (size_t I = First * SlotSize / PageSize; I < EndPage; ++I) {
    if (!IsAbsent(I))
      continue;
    // The bag's last page is closed, which ends this loop.
    const size_t From = I, Limit = max(EndPage, From + Prefault / PageSize);
    for (; I < Limit && IsAbsent(I); ++I) {
      (Pages[I] == Page::Fresh ? Added.Fresh : Added.Reused) += PageSize;
      Pages[I] = Page::Resident;
    }
    if (Prefault && I - From > 1)
      populatePages(Start + From * PageSize, (I - From) * PageSize);
  }
  return Added;
}

bool Bag::isIdle(size_t PageIndex) const {
  if (Pages[PageIndex] != Page::Resident)
    return false;
  const size_t First = uint32_t(PageIndex * PageSize) / uint32_t(SlotSize);
  const size_t End =
      min(uint32_t((PageIndex + 1) * PageSize - 1) / uint32_t(SlotSize) + 1,
          SlotCount);
  for (size_t Base = alignDown(First, 64); Base < End; Base += 64) {
    const Group &Slots = Groups[Base / 64];
    if (Slots.Opened & ~Slots.Available & bitsOf(Base, First, End))
      return false;
  }
  return true;
}

size_t Bag::release(size_t Wanted) {
  size_t Released = 0;
  // The search starts at the end, because slots are claimed from the start.
  for (size_t I = PageCount; I && Released < Wanted; --I) {
    const size_t End = I;
    while (I && isIdle(I - 1))
      --I;
    if (I < End && releasePages(Start + I * PageSize, (End - I) * PageSize)) {
      __builtin_memset(Pages + I, int(Page::Released), End - I);
      Released += (End - I) * PageSize;
      forgetStacks(Start + I * PageSize, (End - I) * PageSize);
    }
    if (!I)
      break;
  }
  return Released;
}

Bag::PageRange Bag::recordPages() const {
  const uintptr_t First = alignUp(uintptr_t(Records), PageSize);
  const uintptr_t End =
      alignDown(uintptr_t(Records + slotsIn(PageCount, SlotSize)), PageSize);
  return {First, max(First, End) - First};
}

void Bag::clearExtents(uintptr_t From) const {
  ScopedLock Lock(ArenaMutex);
  // A later region may lie in a hole.
  for (From = alignDown(From, Granule); From < Start + size(); From += Granule)
    if (findExtent(From) == this)
      setExtent(From, 1, nullptr);
}

bool Bag::unmapIfEmpty() {
  for (size_t Base = 0; Base < SlotCount; Base += 64)
    if (Groups[Base / 64].Opened != Groups[Base / 64].Available)
      return false;
  // Locked pages cannot be released, and the heap still counts them.
  for (size_t I = 0; I < PageCount; ++I)
    if (Pages[I] == Page::Resident)
      return false;
  __builtin_memset(Groups, 0, alignUp(SlotCount, 64) / 64 * sizeof(Group));
  __builtin_memset(Summary, 0, sizeof(Summary));
  forgetGuard(Guard::Mapping, GuardMappings);
  SlotCount = Frontier = GuardMappings = 0;
  clearExtents(Start);
  if (const PageRange Own = recordPages(); Own.Size)
    unmapPages(Own.Start, Own.Size);
  unmapAroundHoles();
  __builtin_memset(Pages, int(Page::Closed), PageCount);
  return true;
}

size_t Bag::unmapUnopened() {
  const uintptr_t End = alignUp(slot(Frontier), Granule);
  if (!SlotCount || End >= Start + size() || Pages[PageCount - 1] == Page::Hole)
    return 0;
  clearExtents(End);
  const size_t Size = Start + size() - End;
  PageCount -= Size / PageSize;
  SlotCount = slotsIn(PageCount, SlotSize);
  unmapPages(End, Size);
  return Size;
}

bool Bag::remap() {
  if (!mapAgain(Start - Margin, Margin + size()))
    return false;
  if (const PageRange Own = recordPages();
      Own.Size && !mapAgain(Own.Start, Own.Size)) {
    unmapPages(Start - Margin, Margin + size());
    return false;
  }
  SlotCount = slotsIn(PageCount, SlotSize);
  // This cannot fail, because the map has had these entries before.
  ScopedLock Lock(ArenaMutex);
  setExtent(Start, size(), this);
  return true;
}

} // namespace backstop::freeguard
