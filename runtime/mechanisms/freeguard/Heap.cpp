//===- Heap.cpp - One thread's subheap ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Moves slots between the lanes and the bags. Release.cpp has the part that
// gives memory back, and Remote.cpp the frees of other threads.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Heap.h"
#include "mechanisms/freeguard/Access.h"
#include "mechanisms/freeguard/Checks.h"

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
  New->Capacity = min<size_t>(ListBytes / New->SlotSize, Lane::MaxLength - 1);
  serve(Index, *New);
  return Classes[Index] = New;
}

/// Sends the quick path for the sizes of class \p Index to \p Class.
void Heap::serve(unsigned Index, SizeClass &Class) {
  if (Parameters->ChecksFreed ||
      sizeOfClass(Index) > MaxQuickSize + sizeof(Canary))
    return;
  for (size_t Size = sizeOfClass(Index); Size && classOf(Size) == Index;
       Size -= 16)
    QuickClasses[Size / 16 - 1] = &Class;
}

/// Each class costs a few idle slots. So sizes share the next power of two,
/// until the rounding has cost more than that.
SizeClass *Heap::findOrAddClass(unsigned Index) {
  const OwnerAccess Access(*this);
  const unsigned Rounded = Index < classOf(128) ? Index : Index | 7;
  SizeClass *Coarse = Classes[Rounded] ? Classes[Rounded] : addClass(Rounded);
  if (!Coarse || Rounded == Index)
    return Coarse;
  if (Wasted[Index] > PageSize + (LaneMask + 3) * sizeOfClass(Index))
    return addClass(Index);
  serve(Index, *Coarse);
  return Coarse;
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

  if (!Class.isBulky())
    commit(Class, Home, Slots, Step);
  return true;
}

void Heap::commit(SizeClass &Class, Bag &Home, SlotSet Slots, size_t Prefault) {
  Busy += __builtin_popcountl(Slots.Mask) * size_t(Class.SlotSize);
  const Growth Added = Home.commit(Slots, Prefault);
  Resident += Added.Fresh + Added.Reused;
  Class.Touched += Added.Fresh;
  Debt += Added.Fresh;
  Allowance = min(Allowance + Added.Reused, Parameters->MaxAllowance);
  IdleFloor = min(IdleFloor, idle());
}

bool Heap::refill(SizeClass &Class, Lane &Chosen, size_t SlotSize,
                  FreeSlot &Slot) {
  const OwnerAccess Access(*this);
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
  const uint64_t Turn = Luck.roll(), Stride = Turn >> 32 | 1;
  for (uint64_t I = 0; I <= LaneMask; ++I)
    if (Lane &Next = Class.lane((Turn + I * Stride) & LaneMask);
        !Next.Bump.Address)
      Next.Bump = NextSlot();

  // When memory is short, any lane will do.
  for (uint64_t I = 0; I <= LaneMask; ++I) {
    Lane &Next = Class.lane((&Chosen - &Class.lane(0) + I) & LaneMask);
    if (!Next.Bump.Address && Next.Head == Next.Tail)
      continue;
    Slot = Next.Bump.Address ? Next.Bump : Next.pop();
    Next.Bump = NextSlot();
    if (Class.isBulky()) {
      Bag &Home = *static_cast<Bag *>(findExtent(Slot.Address));
      const size_t Index = Slot.Known - Home.records();
      commit(Class, Home, {Index, 1}, /*Prefault=*/0);
    }
    const unsigned Own = classOf(SlotSize);
    if (const size_t Growth = Class.Touched - Before)
      Wasted[Own] += Growth - Growth * sizeOfClass(Own) / Class.SlotSize;
    noteGrowth(0);
    return true;
  }
  return false;
}

__attribute__((always_inline)) void Heap::retire(SizeClass &Class,
                                                 FreeSlot Slot) {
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
  const OwnerAccess Access(*this);
  const uint32_t Count = Class.Capacity / 2 + 1;
  checkList(Full, Count);
  for (uint32_t I = 0; I < Count; ++I)
    retire(Class, Full.pop());
  Busy -= Count * size_t(Class.SlotSize);
  if (idle() > Allowance + Busy / 2)
    releaseIfIdle();
}

void Heap::flush(SizeClass &Class) {
  auto Retire = [&](FreeSlot Slot) {
    retire(Class, Slot);
    Busy -= Class.isBulky() ? 0 : Class.SlotSize;
  };
  for (uint64_t I = 0; I <= LaneMask; ++I) {
    Lane &Own = Class.lane(I);
    checkList(Own, Own.Tail - Own.Head);
    while (Own.Head != Own.Tail)
      Retire(Own.pop());
    if (Own.Bump.Address)
      Retire(Own.Bump);
    Own.Bump = {};
  }
  while (Class.Supply)
    Retire(Class.takeSupply());
}

void Heap::repair() {
  const OwnerAccess Access(*this);
  reseed();
  for (SizeClass *Class : Classes) {
    for (uint64_t I = 0; Class && I <= LaneMask; ++I) {
      Lane &Own = Class->lane(I);
      if (const uintptr_t Address = Own.Bump.Address) {
        const Bag &Home = *static_cast<Bag *>(findExtent(Address));
        Own.Bump.Known = Home.records() + Home.indexOf(Address);
      }
      if (Own.Tail - Own.Head > Class->Capacity)
        shorten(*Class, Own);
    }
  }
}

void Heap::addUsage(Usage &Total) const {
  const size_t InUse = __atomic_load_n(&Busy, __ATOMIC_RELAXED);
  Total.InUse += InUse;
  Total.Held += max(InUse, __atomic_load_n(&Resident, __ATOMIC_RELAXED));
}

} // namespace backstop::freeguard
