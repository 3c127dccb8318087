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

/// Pages that are locked stay resident until they are unmapped.
void Heap::unmapBags(bool EvenResident) {
  for (unsigned I = 0; I < ClassCount; ++I) {
    if (!Classes[I])
      continue;
    for (Bag **Link = &Classes[I]->Open; Bag *Each = *Link;) {
      const size_t Bytes = Each->residentBytes();
      if ((Bytes && !EvenResident) || !Each->unmapIfEmpty()) {
        Link = &Each->NextOpen;
        continue;
      }
      Resident -= Bytes;
      *Link = Each->NextOpen;
      Each->NextOpen = Classes[I]->Unmapped;
      Classes[I]->Unmapped = Each;
      Classes[I]->Reserved -= Each->size();
      ++UnmapCount;
    }
  }
}

void Heap::makeHoles() {
  for (; Whole; Whole = Whole->NextWhole) {
    Whole->IsListedAsWhole = false;
    UnmapCount += Whole->makeHoles();
  }
}

void Heap::unmapUnused() {
  if (Whole && limitKeepsHolesEmpty())
    makeHoles();
  for (SizeClass *Class : Classes) {
    if (const size_t Size =
            Class && Class->Newest ? Class->Newest->unmapUnopened() : 0) {
      Class->Reserved -= Size;
      ++UnmapCount;
    }
  }
}

bool Heap::unmapEmptyBags() {
  const OwnerAccess Access(Lock);
  const size_t Before = UnmapCount;
  takeBackRemoteFrees();
  // This empties every lane, and the list of dirty bags.
  release(~size_t(0), 1);
  unmapBags(/*EvenResident=*/true);
  unmapUnused();
  return UnmapCount != Before;
}

bool Heap::unmapEmptyBagsAsVisitor() {
  const VisitorAccess Access(Lock);
  if (!Access)
    return false;
  const size_t Before = UnmapCount;
  retireRemoteFrees();
  releaseDirty(~size_t(0));
  unmapBags(/*EvenResident=*/true);
  unmapUnused();
  return UnmapCount != Before;
}

void Heap::repair() {
  const OwnerAccess Access(Lock);
  reseed();
  for (SizeClass *Class : Classes) {
    for (uint64_t I = 0; Class && I <= LaneMask; ++I) {
      Lane &Own = Class->lane(I);
      if (const uintptr_t Address = Own.bump().Address) {
        const Bag &Home = *static_cast<Bag *>(findExtent(Address));
        Own.bump().Known = Home.records() + Home.indexOf(Address);
      }
      if (Own.Tail - Own.Head > Class->Capacity)
        shorten(*Class, Own);
    }
  }
}

} // namespace backstop::freeguard
