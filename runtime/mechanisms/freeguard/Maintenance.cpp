//===- Maintenance.cpp - Trimming and repairing a heap --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These run when a heap changes hands, when the program calls malloc_trim, and
// when address space is short.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Heap.h"

namespace backstop::freeguard {

bool Heap::trim(size_t Keep) {
  const OwnerAccess Access(Lock);
  takeBackRemoteFrees();
  Allowance = min(Allowance, FirstAllowance);
  return Resident > Keep && release(Resident - Keep, Keep ? MinFlushedSlot : 1);
}

void Heap::trimToMinimum() {
  const OwnerAccess Access(Lock);
  trim(0);
  Allowance = min<size_t>(Allowance, 64 << 10);
}

bool Heap::unmapEmptyBags() {
  const OwnerAccess Access(Lock);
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

void Heap::repair() {
  const OwnerAccess Access(Lock);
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

} // namespace backstop::freeguard
