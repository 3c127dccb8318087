//===- Release.cpp - When idle memory goes back ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A bag keeps its addresses until they run out, so memory moves between size
// classes and between threads only by way of the kernel. That costs a page
// fault, so it is done when much is idle, or in exchange for a fault that
// growth takes anyway.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Access.h"

namespace backstop::freeguard {

/// From this size on, the slots that wait in a class's lanes are worth having.
constexpr size_t MinFlushedSlot = 4 * PageSize;

size_t Heap::releaseDirty(size_t Wanted) {
  size_t Released = 0;
  while (FirstDirty &&
         (Released += FirstDirty->release(Wanted - Released)) < Wanted) {
    FirstDirty->IsDirty = false;
    FirstDirty = FirstDirty->NextDirty;
  }
  Resident -= Released;
  return Released;
}

/// Empties the lanes of slots of \p FlushFrom bytes or more if it has to.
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
  const OwnerAccess Access(*this);
  Debt += Size;
  if (Debt < max<size_t>(128 << 10, Resident / 32))
    return;
  // A little idle memory is likely to be needed again soon.
  const size_t Spared = min(Allowance / 4, Busy / 8 + (512 << 10));
  if (idle() > Spared)
    release(min(Debt, idle() - Spared), MinFlushedSlot);
  Debt = 0;
}

bool Heap::trim(size_t Keep) {
  const OwnerAccess Access(*this);
  takeBackRemoteFrees();
  Allowance = min(Allowance, FirstAllowance);
  return Resident > Keep && release(Resident - Keep, Keep ? MinFlushedSlot : 1);
}

void Heap::mothball() {
  const OwnerAccess Access(*this);
  trim(0);
  Allowance = min<size_t>(Allowance, 64 << 10);
}

bool Heap::unmapEmptyBags() {
  const OwnerAccess Access(*this);
  takeBackRemoteFrees();
  // This empties every lane, and the list of dirty bags.
  release(~size_t(0), 1);
  bool Unmapped = false;
  for (SizeClass *Class : Classes) {
    if (!Class)
      continue;
    for (Bag **Link = &Class->Open; Bag *Each = *Link;) {
      if (!Each->unmapIfEmpty()) {
        Link = &Each->NextOpen;
        continue;
      }
      *Link = Each->NextOpen;
      Class->Reserved -= Each->size();
      Unmapped = true;
    }
  }
  return Unmapped;
}

} // namespace backstop::freeguard
