//===- HeldSlots.cpp - The part of a bag in a sweep -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A free only marks the slot's record as held, so the quick paths share nothing
// with a sweep. The bag's bitmaps catch up when a sweep collects the records.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Bag.h"
#include "mechanisms/freeguard/Guards.h"
#include "mechanisms/freeguard/Zeroing.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"
#include "services/heap/scan/PointerScan.h"

using namespace backstop::heap;

namespace backstop::freeguard {

size_t Bag::collectHeld(bool WatchesAll) {
  size_t Count = 0;
  for (size_t I = 0, End = groupCount(); I < End; ++I) {
    Group &Slots = Groups[I];
    const uint64_t Busy = Slots.busy();
    const uint64_t New = Busy ? Busy & Records[64 * I].findHeld() : 0;
    Count += __builtin_popcountl(New);
    Slots.Held |= New;
    Watched[I] = WatchesAll ? Slots.Held : New;
  }
  return Count;
}

void Bag::scanObjects(PointerScan &Scan) const {
  if (!IsAccessible)
    return;
  for (size_t I = 0, End = groupCount(); I < End; ++I) {
    uint64_t Busy = Groups[I].busy();
    if (!Busy)
      continue;
    // The other slots are zero. Reading through a few small ones is quicker
    // than stepping over them.
    const uint64_t Span =
        ~uint64_t(0) >> __builtin_clzl(Busy) & -(Busy & -Busy);
    if (!(Span & ~Groups[I].Opened) &&
        __builtin_popcountl(Span & ~Busy) * SlotSize <=
            __builtin_popcountl(Busy & ~(Busy << 1)) * 256U)
      Busy = Span;
    while (Busy) {
      const uint64_t Rest = Busy & (Busy + (Busy & -Busy));
      const size_t First = __builtin_ctzl(Busy);
      const size_t Count = 64 - __builtin_clzl(Busy ^ Rest) - First;
      // The program may have protected or unmapped whole pages of an object.
      if (SlotSize > PageSize)
        Scan.readIfPossible(slot(64 * I + First), Count * SlotSize);
      else
        Scan.read(slot(64 * I + First), Count * SlotSize);
      Busy = Rest;
    }
  }
}

uintptr_t Bag::findStaleWrite(bool ChecksAll) const {
  if (!IsAccessible)
    return 0;
  const size_t Size = SlotSize - sizeof(Canary);
  for (size_t I = 0, End = groupCount(); I < End; ++I) {
    uint64_t Slots = ChecksAll ? Groups[I].Held : Watched[I];
    if (!Slots || arch::areZero(slot(64 * I), SlotSize, Slots, Size))
      continue;
    for (; Slots; Slots &= Slots - 1)
      if (const uintptr_t Slot = slot(64 * I + __builtin_ctzl(Slots));
          !isZero(Slot, Size))
        return Slot;
  }
  return 0;
}

bool Bag::hasStaleWrite(size_t PageIndex, size_t First, size_t End) const {
  const uintptr_t Page = Start + PageIndex * PageSize;
  for (size_t I = First; I < End; ++I) {
    const Range Part = Range{slot(I), slot(I + 1) - sizeof(Canary)}.within(
        {Page, Page + PageSize});
    if (Groups[I / 64].Held >> I % 64 & 1 && !Part.empty() &&
        !isZero(Part.Start, Part.size()))
      return true;
  }
  return false;
}

size_t Bag::releaseWatched() {
  size_t Count = 0;
  for (size_t I = 0, End = groupCount(); I < End; ++I) {
    if (!Watched[I])
      continue;
    for (uint64_t Slots = Watched[I]; Slots; Slots &= Slots - 1, ++Count) {
      Record &Known = Records[64 * I + __builtin_ctzl(Slots)];
      Known.store(Known.load().freed());
    }
    Groups[I].Held &= ~Watched[I];
    Groups[I].Available |= Watched[I];
    makeAvailable(64 * I + __builtin_ctzl(Watched[I]));
  }
  return Count;
}

bool Bag::abandonIfDead() {
  if (!SlotCount || Frontier < SlotCount)
    return false;
  for (size_t I = 0; I < groupCount(); ++I)
    if (Groups[I].Held != Groups[I].Opened)
      return false;
  if (residentBytes())
    return false;

  if (limitKeepsHolesEmpty() && isDistant(Start)) {
    unmapAroundHoles();
  } else {
    // A new mapping has no page tables, and reads as zero. It merges with the
    // abandoned bags beside it.
    if (HoleCount || (IsAccessible && !affordHole()))
      return false;
    if (IsAccessible && failed(os::map(Start - Margin, Margin + size(),
                                       PROT_READ, MAP_FIXED))) {
      forgetGuard(Guard::Hole);
      return false;
    }
    if (const Extent *Before = findExtent(Start - Margin - 1);
        IsAccessible && Before && !Before->isLarge() &&
        static_cast<const Bag *>(Before)->IsAbandoned)
      forgetGuard(Guard::Hole);
  }
  abandon();
  return true;
}

bool Bag::abandonIfHeld() {
  uint64_t Busy = 0, Held = 0;
  for (size_t I = 0; I < groupCount(); ++I) {
    Busy |= Groups[I].busy();
    Held |= Groups[I].Held;
  }
  if (Busy || !Held || !isDistant(Start))
    return false;
  unmapAroundHoles();
  abandon();
  return true;
}

void Bag::abandon() {
  forgetGuard(Guard::Mapping, GuardMappings);
  const Range Metadata =
      Range{uintptr_t(Watched), uintptr_t(Records + SlotCount)}.innerPages();
  IsAbandoned = true;
  SlotCount = 0;
  if (!Metadata.empty())
    releasePages(Metadata.Start, Metadata.size());
}

} // namespace backstop::freeguard
