//===- Release.cpp - When idle memory goes back ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A bag keeps its addresses unless they are limited, so memory moves between
// size classes and between threads only by way of the kernel. That costs a page
// fault, so it is done when much is idle, or in exchange for a fault that
// growth takes anyway.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Checks.h"
#include "mechanisms/freeguard/Heap.h"
#include "services/heap/Pages.h"

namespace backstop::freeguard {

__attribute__((always_inline)) void Heap::retire(SizeClass &Class,
                                                 FreeSlot Slot) {
  Bag &Home = *static_cast<Bag *>(findExtent(Slot.Address));
  Home.makeAvailable(Slot.Known - Home.records());
  if (Home.IsOpen && Home.IsDirty)
    return;
  if (!Home.IsOpen)
    Class.markOpen(Home);
  if (!Home.IsDirty)
    markDirty(Home);
}

/// Giving a slot's page back would wipe the traces of a write after free.
static void checkList(Lane &Own, uint32_t Count) {
  if (Parameters->ChecksFreed)
    for (uint32_t I = 0; I < Count; ++I)
      checkZeroed(Own.listed(Own.Head + I).Address);
}

void Heap::shorten(SizeClass &Class, Lane &Full) {
  const OwnerAccess Access(Lock);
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
    if (Own.bump().Address)
      Retire(Own.bump());
    Own.bump() = {};
  }
  while (Class.Supply)
    Retire(Class.takeSupply());
}

size_t Heap::releaseDirty(size_t Wanted) {
  size_t Released = 0;
  while (FirstDirty &&
         (Released += FirstDirty->release(Wanted - Released)) < Wanted) {
    FirstDirty->IsDirty = false;
    FirstDirty = FirstDirty->NextDirty;
  }
  Resident -= Released;
  // Under a limit, the program's own mappings may need the addresses.
  if ((RecentlyReleased += Released) >= FirstAllowance) {
    RecentlyReleased = 0;
    if (~heap::addressSpaceLimit())
      unmapBags(/*EvenResident=*/false);
  }
  return Released;
}

/// Gives back up to \p Wanted bytes. If it has to, it empties the lanes of the
/// classes whose slots have \p FlushFrom bytes or more.
size_t Heap::release(size_t Wanted, size_t FlushFrom) {
  size_t Released = releaseDirty(Wanted);
  for (unsigned I = ClassCount;
       I-- > classOf(FlushFrom) && Released < Wanted;) {
    if (!Classes[I])
      continue;
    flush(*Classes[I]);
    Released += releaseDirty(Wanted - Released);
  }
  IdleFloor = FirstDirty ? 0 : idle();
  BusyAtRelease = Busy;
  return Released;
}

void Heap::releaseIfIdle() {
  // Scattered objects can hold pages that are mostly idle. Look again only when
  // much more is idle, or when half of those objects have gone.
  if (idle() > IdleFloor + Allowance + Busy / 2 || Busy < BusyAtRelease / 2)
    release(idle() - Allowance / 2, MinFlushedSlot);
}

void Heap::noteGrowth(size_t Size) {
  const OwnerAccess Access(Lock);
  Debt += Size;
  if (Debt < max<size_t>(128 << 10, Resident / 32))
    return;
  // A little idle memory is likely to be needed again soon.
  const size_t Spared = min(Allowance / 4, Busy / 8 + (512 << 10));
  if (idle() > Spared)
    release(min(Debt, idle() - Spared), MinFlushedSlot);
  Debt = 0;
}

} // namespace backstop::freeguard
