//===- Held.cpp - The part of a heap in a sweep ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Heap.h"

namespace backstop::freeguard {

void Heap::collectHeld(Bag &Home, bool WatchesAll) {
  const size_t Count = Home.collectHeld(WatchesAll);
  Busy -= Count * Home.slotSize();
  if (Count && !Home.IsDirty)
    markDirty(Home);
}

size_t Heap::watchHeld() {
  size_t Bytes = 0;
  for (Bag *Each = Bags; Each; Each = Each->NextOfHeap) {
    collectHeld(*Each, /*WatchesAll=*/true);
    Bytes += Each->recordBytes();
  }
  return Bytes;
}

void Heap::scanObjects(heap::PointerScan &Scan) const {
  for (const Bag *Each = Bags; Each; Each = Each->NextOfHeap)
    Each->scanObjects(Scan);
}

uintptr_t Heap::releaseUnreferenced() {
  for (Bag *Each = Bags; Each; Each = Each->NextOfHeap) {
    // The scan does not read held slots, so a pointer that was written into one
    // must not go unnoticed either.
    if (const uintptr_t Slot = Each->findStaleWrite(/*ChecksAll=*/true))
      return Slot;
    if (Each->releaseWatched() && !Each->IsOpen)
      Each->sizeClass().markOpen(*Each);
  }
  if (idle() > Allowance + Busy / 2)
    releaseDirty(idle() - Allowance / 2 - Busy / 4);
  return 0;
}

uintptr_t Heap::releaseHeldPages(bool Abandons) {
  for (Bag *Each = Bags; Each; Each = Each->NextOfHeap) {
    collectHeld(*Each, /*WatchesAll=*/false);
    if (const uintptr_t Slot = Each->findStaleWrite(/*ChecksAll=*/false))
      return Slot;
  }
  releaseDirty(~size_t(0));
  size_t Bytes = 0;
  for (Bag **Link = &Bags; Bag *Each = *Link;) {
    if (Abandons && Each->abandonIfDead()) {
      *Link = Each->NextOfHeap;
      continue;
    }
    Bytes += Each->recordBytes();
    Link = &Each->NextOfHeap;
  }
  __atomic_store_n(&RecordBytes, Bytes, __ATOMIC_RELAXED);
  return 0;
}

bool Heap::abandonHeldBags() {
  bool Abandoned = false;
  for (Bag **Link = &Bags; Bag *Each = *Link;) {
    const size_t Bytes = Each->residentBytes();
    if (Each->IsDirty || !Each->abandonIfHeld()) {
      Link = &Each->NextOfHeap;
      continue;
    }
    *Link = Each->NextOfHeap;
    Resident -= Bytes;
    SizeClass &Class = Each->sizeClass();
    Class.Reserved -= Each->size();
    for (Bag **Open = &Class.Open; *Open; Open = &(*Open)->NextOpen)
      if (*Open == Each) {
        *Open = Each->NextOpen;
        break;
      }
    Abandoned = true;
  }
  return Abandoned;
}

} // namespace backstop::freeguard
