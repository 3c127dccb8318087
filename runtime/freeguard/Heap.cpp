//===- Heap.cpp - One thread's subheap ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Moves slots between the lanes and the bags. Release.cpp has the part that
// gives memory back.
//
//===----------------------------------------------------------------------===//

#include "freeguard/Heap.h"
#include "freeguard/Checks.h"

using namespace backstop::heap;

namespace backstop::freeguard {

Heap *Heap::create() {
  auto *New = static_cast<Heap *>(cutMetadata(sizeof(Heap)));
  if (!New)
    return nullptr;
  New->LaneMask = Parameters->Lanes - 1;
  New->BumpThreshold = Parameters->BumpThreshold;
  New->Allowance = min(FirstAllowance, Parameters->MaxAllowance);
  return New;
}

SizeClass *Heap::addClass(unsigned Index) {
  SizeClass *New;
  {
    ScopedLock Lock(ArenaMutex);
    New = static_cast<SizeClass *>(
        cutMetadata(sizeof(SizeClass) + Parameters->Lanes * sizeof(Lane)));
  }
  if (!New)
    return nullptr;
  New->Secret = drawCanary();
  New->SlotSize = sizeOfClass(Index);
  // One entry stays spare, because put() adds first and looks afterwards.
  constexpr size_t ListBytes = 8 << 10;
  New->Capacity = min<size_t>(max<size_t>(ListBytes / New->SlotSize, 1),
                              Lane::MaxLength - 1);
  if (!Parameters->ChecksFreed)
    for (size_t Size = 16; Size <= MaxQuickSize + sizeof(Canary); Size += 16)
      if (classOf(Size) == Index)
        QuickClasses[Size / 16 - 1] = New;
  return Classes[Index] = New;
}

static void markOpen(SizeClass &Class, Bag &Home) {
  Home.IsOpen = true;
  Home.NextOpen = Class.Open;
  Class.Open = &Home;
}

bool Heap::openRun(SizeClass &Class) {
  if (!Class.Newest || !Class.Newest->openRun(Luck)) {
    size_t Size = min(max(2 * Granule, Class.Reserved), Parameters->BagSize);
    Bag *New = Bag::create(*this, Class, Size, Luck);
    if (!New)
      return false;
    Class.Newest = New;
    Class.Reserved += New->size();
    New->openRun(Luck);
  }
  markOpen(Class, *Class.Newest);
  return true;
}

bool Heap::claim(SizeClass &Class, Lane &Empty) {
  if (!Class.Open && !openRun(Class))
    return false;
  Bag &Home = *Class.Open;
  // A class takes larger steps as it grows. While it is small, its lanes share
  // pages.
  const uint32_t Step = min<size_t>(256 + Class.Touched / 16, 64 << 10);
  const SlotSet Slots = Home.claim(min(Step / 4 / Class.SlotSize + 1, 64U));
  if (!Home.hasAvailable()) {
    Home.IsOpen = false;
    Class.Open = Home.NextOpen;
  }
  Empty.Mask = Slots.Mask;
  Empty.First = {Home.slot(Slots.First), Home.records() + Slots.First};
  Busy += __builtin_popcountl(Slots.Mask) * size_t(Class.SlotSize);

  // The program may never touch most of a big object.
  const Growth Added =
      Home.commit(Slots, Class.SlotSize <= 2 * PageSize ? Step : 0);
  Resident += Added.Fresh + Added.Reused;
  Class.Touched += Added.Fresh;
  Debt += Added.Fresh;
  Allowance = min(Allowance + Added.Reused, Parameters->MaxAllowance);
  IdleFloor = min(IdleFloor, idle());
  return true;
}

bool Heap::refill(SizeClass &Class, Lane &Chosen, FreeSlot &Slot) {
  if (hasRemoteFrees())
    takeBackRemoteFrees();
  // If only the chosen lane were filled, it would always get the next slot.
  const uint64_t Turn = Luck.roll(), Stride = Turn >> 32 | 1;
  for (uint64_t I = 0; I <= LaneMask; ++I)
    if (Lane &Next = Class.lane((Turn + I * Stride) & LaneMask); !Next.Mask)
      if (!claim(Class, Next))
        break;

  // When memory is short, any lane will do.
  for (uint64_t I = 0; I <= LaneMask; ++I) {
    Lane &Next = Class.lane((&Chosen - &Class.lane(0) + I) & LaneMask);
    if (Next.Mask || Next.Head != Next.Tail) {
      Slot = Next.Mask ? Next.bump(Class.SlotSize) : Next.pop();
      noteGrowth(0);
      return true;
    }
  }
  return false;
}

inline void Heap::retire(SizeClass &Class, FreeSlot Slot) {
  Bag &Home = *static_cast<Bag *>(findExtent(Slot.Address));
  Home.makeAvailable(Slot.Known - Home.records());
  if (Home.IsOpen && Home.IsDirty)
    return;
  if (!Home.IsOpen)
    markOpen(Class, Home);
  if (!Home.IsDirty) {
    Home.IsDirty = true;
    Home.NextDirty = nullptr;
    (FirstDirty ? LastDirty->NextDirty : FirstDirty) = &Home;
    LastDirty = &Home;
  }
}

/// Giving a slot's page back would wipe the traces of a write after free.
static void checkList(const Lane &Own, uint32_t Count) {
  if (Parameters->ChecksFreed)
    for (uint32_t I = 0; I < Count; ++I)
      checkZeroed(Own.List[(Own.Head + I) % Lane::MaxLength].Address);
}

void Heap::shorten(SizeClass &Class, Lane &Full) {
  const uint32_t Count = (Class.Capacity + 1) / 2;
  checkList(Full, Count);
  for (uint32_t I = 0; I < Count; ++I)
    retire(Class, Full.pop());
  Busy -= Count * size_t(Class.SlotSize);
  if (idle() > Allowance + Busy / 2)
    releaseIfIdle();
}

void Heap::flush(SizeClass &Class) {
  for (uint64_t I = 0; I <= LaneMask; ++I) {
    Lane &Own = Class.lane(I);
    checkList(Own, Own.Tail - Own.Head);
    for (; Own.Mask || Own.Head != Own.Tail; Busy -= Class.SlotSize)
      retire(Class, Own.Mask ? Own.bump(Class.SlotSize) : Own.pop());
  }
}

void Heap::freeRemotely(Bag &Home, size_t Index) {
  if (!Home.noteRemote(Index))
    return;
  Home.NextPending = __atomic_load_n(&Pending, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&Pending, &Home.NextPending, &Home, true,
                                      __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
    continue;
}

void Heap::takeBackRemoteFrees() {
  for (Bag *Next = __atomic_exchange_n(&Pending, nullptr, __ATOMIC_SEQ_CST);
       Next;) {
    Bag &Home = *Next;
    Next = Home.NextPending;
    Home.takeRemote([&](size_t Index) {
      const FreeSlot Slot = {Home.slot(Index), Home.records() + Index};
      const Record Old = Slot.Known->load().freed();
      if (!Parameters->freesQuickly() ||
          !areCanariesIntact(Home, Slot.Address, Slot.Known, Old.size())) {
        // It was intact when the other thread freed the object.
        checkCanary(Home, Index, Old);
        checkNeighbors(Home, Index);
      }
      if (Lane *Full = put(Home.sizeClass(), Slot, Old))
        shorten(Home.sizeClass(), *Full);
    });
  }
}

void Heap::addUsage(Usage &Total) const {
  const size_t InUse = __atomic_load_n(&Busy, __ATOMIC_RELAXED);
  Total.InUse += InUse;
  Total.Held += max(InUse, __atomic_load_n(&Resident, __ATOMIC_RELAXED));
}

} // namespace backstop::freeguard
