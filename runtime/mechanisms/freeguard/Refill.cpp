//===- Refill.cpp - Moving slots from the bags to the lanes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Heap.h"
#include "mechanisms/freeguard/SparePages.h"

namespace backstop::freeguard {

Bag *Heap::addBag(SizeClass &Class) {
  for (Bag **Link = &Class.Unmapped; Bag *Each = *Link;
       Link = &Each->NextOpen) {
    if (Each->remap()) {
      *Link = Each->NextOpen;
      return Each;
    }
  }
  auto Create = [&](size_t Size) {
    return Bag::create(*this, Class, Class.Index, Class.Key, Size, Rng);
  };
  // A limit may allow only the smallest.
  constexpr size_t MinSize = 2 * Granule;
  Bag *New = Create(min(max(MinSize, Class.Reserved), Parameters->BagSize));
  if (!New && !(New = Create(MinSize)))
    return nullptr;
  New->NextOfHeap = Bags;
  return Bags = New;
}

bool Heap::openRun(SizeClass &Class) {
  if (!Class.Newest || !Class.Newest->openRun(Rng)) {
    Bag *New = addBag(Class);
    if (!New)
      return false;
    Class.Newest = New;
    Class.Reserved += New->size();
    New->openRun(Rng);
    if (!New->IsListedAsWhole) {
      New->IsListedAsWhole = true;
      New->NextWhole = Whole;
      Whole = New;
    }
    // The program's own mappings cannot ask for room when they are refused.
    if (areAddressesShort()) {
      UsesFineClasses = true;
      makeHoles();
    }
  }
  Class.markOpen(*Class.Newest);
  return true;
}

bool Heap::claim(SizeClass &Class) {
  if (!Class.Open && !openRun(Class))
    return false;
  Bag &Home = *Class.Open;
  // A class takes larger steps as it grows.
  const uint32_t Step = min<size_t>(256 + Class.Touched / 16, 64 << 10);
  const SlotSet Slots =
      Home.claim(Class.isBulky() ? 1 : min(Step / Class.SlotSize + 1, 64U));
  if (!Home.hasAvailable()) {
    Home.IsOpen = false;
    Class.Open = Home.NextOpen;
  }
  Class.Supply = Slots.Mask;
  Class.First = {Home.slot(Slots.First), Home.records() + Slots.First};

  // The first slots of a class are not faulted in ahead, since a small program
  // may never use those that the other lanes hold.
  if (!Class.isBulky())
    commit(Class, Home, Slots, Class.Touched < Granule ? 0 : Step);
  return true;
}

void Heap::commit(SizeClass &Class, Bag &Home, SlotSet Slots, size_t Prefault) {
  Busy += __builtin_popcountl(Slots.Mask) * size_t(Class.SlotSize);
  const Growth Added = Home.commit(Slots, Prefault);
  Resident += Added.Fresh + Added.Reused;
  Class.Touched += Added.Fresh;
  Debt += Added.Fresh;
  if (Added.Fresh)
    tradeSparePages(Added.Fresh);
  Allowance = min(Allowance + Added.Reused, Parameters->MaxAllowance);
  IdleFloor = min(IdleFloor, idle());
}

bool Heap::refill(SizeClass &Class, Lane &Chosen, size_t SlotSize,
                  FreeSlot &Slot) {
  const OwnerAccess Access(Lock);
  const size_t Before = Class.Touched;
  if (hasRemoteFrees())
    takeBackRemoteFrees();
  // Lanes that are new or were flushed are filled in random order. Once that
  // fails no more is claimed, so that there is no supply beside an empty lane.
  bool HasMemory = true;
  auto NextSlot = [&] {
    HasMemory = HasMemory && (Class.Supply || claim(Class));
    return HasMemory ? Class.takeSupply() : FreeSlot();
  };
  const uint64_t Turn = Rng.next(), Stride = Turn >> 32 | 1;
  for (uint64_t I = 0; I <= LaneMask; ++I)
    if (Lane &Next = Class.lane((Turn + I * Stride) & LaneMask);
        !Next.bump().Address)
      Next.bump() = NextSlot();

  // When memory is short, any lane will do.
  for (uint64_t I = 0; I <= LaneMask; ++I) {
    Lane &Next = Class.lane((&Chosen - &Class.lane(0) + I) & LaneMask);
    if (!Next.bump().Address && Next.Head == Next.Tail)
      continue;
    Slot = Next.bump().Address ? Next.bump() : Next.pop();
    Next.bump() = NextSlot();
    if (Class.isBulky()) {
      Bag &Home = *static_cast<Bag *>(findExtent(Slot.Address));
      const size_t Index = Slot.Known - Home.records();
      commit(Class, Home, {Index, 1}, /*Prefault=*/0);
    }
    if (const size_t Growth = Class.Touched - Before)
      for (unsigned Own = classOf(SlotSize), Last = usualClass(Own);
           Own <= Last && sizeOfClass(Own) < Class.SlotSize; ++Own)
        Wasted[Own] += Growth - Growth * sizeOfClass(Own) / Class.SlotSize;
    noteGrowth(0);
    return true;
  }
  return false;
}

} // namespace backstop::freeguard
