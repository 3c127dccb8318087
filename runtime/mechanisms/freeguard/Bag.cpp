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

Bag *Bag::create(Heap &Owner, SizeClass &Class, unsigned ClassIndex,
                 uint64_t Key, size_t Size, FastRandom &Rng) {
  const size_t SlotSize = slotSizeOf(ClassIndex);
  const unsigned Shift = __builtin_ctzl(SlotSize);
  // Slots keep the alignment of their size, up to a granule.
  const size_t Lead =
      alignDown(Rng.below(Granule / 2), max(PageSize, size_t(1) << Shift));
  Size = min(Size, MaxSlots * SlotSize);
  Size = alignUp(
      max(Size - Rng.below(Size / 2), Lead + 5 * SlotSize + PageSize), Granule);
  const size_t PageCount = (Size - Lead) / PageSize;
  const size_t SlotCount = slotsIn(PageCount, SlotSize);
  const size_t GroupCount = alignUp(SlotCount, 64) / 64;

  ScopedLock Lock(ArenaMutex);
  size_t Gap;
  uintptr_t Base = cutBag(ClassIndex, Size, Gap);
  if (!Base)
    return nullptr;
  const size_t WatchedCount = Parameters->Sweeps ? GroupCount : 0;
  auto *New = static_cast<Bag *>(cutMetadata(
      sizeof(Bag) + WatchedCount * sizeof(uint64_t) +
      GroupCount * sizeof(Group) + alignUp(PageCount, sizeof(Record)) +
      (64 * GroupCount + 2 * DefaultNeighbors) * sizeof(Record)));
  auto Fail = [&] {
    unmapPages(Base - Gap, Gap + Size);
    return nullptr;
  };
  if (!New)
    return Fail();
  New->Watched = reinterpret_cast<uint64_t *>(New + 1);
  New->Groups = reinterpret_cast<Group *>(New->Watched + WatchedCount);
  New->Pages = reinterpret_cast<Page *>(New->Groups + GroupCount);
  New->Records = reinterpret_cast<Record *>(
                     New->Pages + alignUp(PageCount, sizeof(Record))) +
                 DefaultNeighbors;
  New->IsAccessible = ClassIndex != EmptyClass;
  New->QuickOwner = Parameters->freesQuickly() && New->IsAccessible
                        ? uintptr_t(&Owner)
                        : NoHeap;
  New->InlineWipeLimit =
      Parameters->Destroys && !Parameters->Sweeps ? MaxInlineWipe : 0;
  New->Reciprocal = UINT64_MAX / SlotSize + 1;
  New->Shift = Shift;
  New->ChunkShift = 64 - __builtin_clzl((GroupCount - 1) | 1);
  New->SlotCount = SlotCount;
  New->Start = Base + Lead;
  New->Inverse = invert(SlotSize >> Shift);
  New->SlotSize = SlotSize;
  New->Class = &Class;
  New->Key = Key;
  New->SeedStep = New->seedOf(SlotSize);
  New->Owner = &Owner;
  New->PageCount = PageCount;
  New->Margin = Gap + Lead;
  return setExtent(Base - Gap, Gap + Size, New) ? New : Fail();
}

ObjectInfo Bag::objectAround(uintptr_t Address) const {
  size_t Index = (Address - Start) / SlotSize;
  if (Index >= SlotCount || !Records[Index].load().isLive())
    return {};
  return Records[Index].load().describe(slot(Index));
}

bool Bag::isOpen(uintptr_t Address) const {
  return SlotCount && Address - Start < size() &&
         Pages[(Address - Start) / PageSize] > Page::Hole;
}

bool Bag::isHole(uintptr_t Address) const {
  if (Address - Start >= size())
    return IsMarginHole;
  return SlotCount && Pages[(Address - Start) / PageSize] == Page::Hole;
}

void Bag::openSlots(size_t First, size_t End) {
  for (size_t Base = alignDown(First, 64); Base < End; Base += 64) {
    Group &Slots = Groups[Base / 64];
    Slots.Opened |= bitsOf(Base, First, End);
    Slots.Available |= bitsOf(Base, First, End);
    makeAvailable(max(Base, First));
  }
}

bool Bag::openRun(FastRandom &Rng) {
  // The first slot has no room for a front canary.
  const size_t First = max(Frontier, 1U);
  if (First >= SlotCount)
    return false;
  if (!IsAccessible) {
    openSlots(First, Frontier = SlotCount);
    return true;
  }
  // Each page, or each slot if that is larger, has the same chance of being the
  // run's last.
  const unsigned Percent = Parameters->GuardPercent;
  const size_t Unit = max(PageSize, slotSize());
  size_t Limit = First * SlotSize + Unit;
  while (Limit < size() && Rng.below(100 - Percent) >= Percent)
    Limit += Unit;
  // No slot ends on the guard page, unless the run would be empty otherwise.
  const size_t End = min<size_t>(
      max(alignDown(Limit, PageSize) / SlotSize, First + 1), SlotCount);
  const size_t GuardAt = alignUp(End * SlotSize, PageSize);
  const size_t FirstPage = (First * SlotSize - sizeof(Canary)) / PageSize;
  if (Pages[FirstPage] == Page::Hole && !mapRun(FirstPage, GuardAt / PageSize))
    return false;
  if (Page &Last = Pages[GuardAt / PageSize];
      Percent && Last != Page::Hole &&
      installRandomGuard(Start + GuardAt) == Guard::Mapping) {
    Last = Page::Protected;
    ++GuardMappings;
  }
  Frontier = (GuardAt + PageSize + sizeof(Canary) + SlotSize - 1) / SlotSize;

  for (size_t I = FirstPage; I < GuardAt / PageSize; ++I)
    Pages[I] = Page::Fresh;
  openSlots(First, End);
  return true;
}

size_t Bag::firstAvailableGroup() const {
  const uint64_t *Word = Summary;
  while (!*Word)
    ++Word;
  return (Word - Summary) * 64 + __builtin_ctzl(*Word);
}

bool Bag::isNextResident() const {
  const size_t Group = firstAvailableGroup();
  const size_t Index = 64 * Group + __builtin_ctzl(Groups[Group].Available);
  return !IsAccessible || Pages[Index * SlotSize / PageSize] == Page::Resident;
}

SlotSet Bag::claim(unsigned Count) {
  const size_t Index = firstAvailableGroup();
  uint64_t &Available = Groups[Index].Available;
  const uint64_t Mask =
      Available & ~uint64_t(0) >> (64 - Count) << __builtin_ctzl(Available);
  if (!(Available &= ~Mask))
    Summary[Index / 64] &= Summary[Index / 64] - 1;
  return {Index * 64, Mask};
}

/// A front canary is stored only when its page is new. Storing it with each
/// object could hide an overflow of the one before.
void Bag::storeFrontCanaries(size_t FirstPage, size_t EndPage) const {
  uintptr_t Slot = slot(FirstPage * PageSize / SlotSize);
  const uintptr_t End = Start + EndPage * PageSize;
  const size_t Size = SlotSize;
  const uint64_t Step = seedStep();
  for (uint64_t Seed = seedOf(Slot); (Slot += Size) <= End; Seed += Step)
    storeCanary(Slot - sizeof(Canary), patternOf(Seed));
}

Growth Bag::commit(SlotSet Slots, size_t Prefault) {
  const size_t First = Slots.First + __builtin_ctzl(Slots.Mask);
  const size_t End = Slots.First + 64 - __builtin_clzl(Slots.Mask);
  const size_t EndPage = alignUp(End * SlotSize, PageSize) / PageSize;
  auto IsAbsent = [&](size_t I) {
    return Pages[I] == Page::Fresh || Pages[I] == Page::Released;
  };
  Growth Added;
  for (size_t I = (First * SlotSize - sizeof(Canary)) / PageSize; I < EndPage;
       ++I) {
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
    storeFrontCanaries(From, I);
  }
  return Added;
}

bool Bag::isIdle(size_t PageIndex) const {
  if (Pages[PageIndex] != Page::Resident)
    return false;
  const uint32_t Offset = PageIndex * PageSize;
  const uint32_t Last = Offset + PageSize - 1 + sizeof(Canary);
  const size_t First = Offset / SlotSize;
  const size_t End = min<size_t>(Last / SlotSize + 1, SlotCount);
  for (size_t Base = alignDown(First, 64); Base < End; Base += 64)
    if (Groups[Base / 64].busy() & bitsOf(Base, First, End))
      return false;
  return !Parameters->Sweeps || !hasStaleWrite(PageIndex, First, End);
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
    } else if (I < End) {
      // The kernel has discarded the pages up to the first that is locked.
      storeFrontCanaries(I, End);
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

size_t Bag::residentBytes() const {
  size_t Count = 0;
  for (size_t I = 0; I < PageCount; ++I)
    Count += Pages[I] == Page::Resident;
  return Count * PageSize;
}

bool Bag::unmapIfEmpty() {
  if (!IsAccessible)
    return false;
  for (size_t Base = 0; Base < SlotCount; Base += 64)
    if (Groups[Base / 64].Opened != Groups[Base / 64].Available)
      return false;
  __builtin_memset(Groups, 0, groupCount() * sizeof(Group));
  __builtin_memset(Summary, 0, sizeof(Summary));
  forgetGuard(Guard::Mapping, GuardMappings);
  SlotCount = Frontier = GuardMappings = 0;
  clearExtents(Start - Margin);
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
  setExtent(Start - Margin, Margin + size(), this);
  return true;
}

} // namespace backstop::freeguard
