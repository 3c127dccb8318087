//===- Remote.cpp - Frees by other threads --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A free by a thread other than the heap's owner only marks the slot, and the
// owner takes it back on a later slow path. An idle owner never gets there. So
// when much is waiting, the thread that frees takes the slots back itself.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Checks.h"
#include "mechanisms/freeguard/Heap.h"
#include "mechanisms/freeguard/HeldBytes.h"

namespace backstop::freeguard {

void Heap::freeRemotely(Bag &Home, size_t Index) {
  const uintptr_t Address = Home.slot(Index);
  if (Home.noteRemote(Index)) {
    Home.NextPending = __atomic_load_n(&Pending, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&Pending, &Home.NextPending, &Home,
                                        true, __ATOMIC_SEQ_CST,
                                        __ATOMIC_RELAXED))
      continue;
  }

  // Counting every free would make threads fight over the counter. A hash of
  // the address picks about one slot in each 32 KiB, which stands for them all.
  constexpr unsigned SampleBits = 15;
  if (Address * 0x9e3779b97f4a7c15 >> (64 - SampleBits) >= Home.slotSize())
    return;
  const size_t Waiting = __atomic_add_fetch(
      &PendingBytes, max(Home.slotSize(), size_t(1) << SampleBits),
      __ATOMIC_RELAXED);
  // A visit may read the record of every busy slot, so it is made only when an
  // eighth as much is waiting.
  if (Waiting >
      max(FirstAllowance, __atomic_load_n(&Busy, __ATOMIC_RELAXED) / 8))
    takeBackAsVisitor(/*Trims=*/false);
}

template <typename Function> void Heap::forEachRemoteFree(Function Visit) {
  __atomic_store_n(&PendingBytes, 0, __ATOMIC_RELAXED);
  for (Bag *Next = __atomic_exchange_n(&Pending, nullptr, __ATOMIC_SEQ_CST);
       Next;) {
    Bag &Home = *Next;
    Next = Home.NextPending;
    Home.takeRemote([&](size_t Index) {
      const FreeSlot Slot = {Home.slot(Index), Home.records() + Index};
      Visit(Home, Index, Slot, Slot.Known->load().freed());
    });
  }
}

void Heap::takeBackRemoteFrees() {
  const OwnerAccess Access(Lock);
  forEachRemoteFree([&](Bag &Home, size_t Index, FreeSlot Slot, Record Old) {
    if (Home.QuickOwner == NoHeap ||
        !areCanariesIntact(Home, Slot.Address, Slot.Known, Old.size())) {
      // They were intact when the other thread freed the object.
      checkCanaries(Home, Index, Old);
      checkNeighbors(Home, Index);
    }
    put(Home, Slot, Old, /*From=*/Old.size());
  });
}

/// Takes the slots back without the lanes, which a visitor may not use.
void Heap::retireRemoteFrees() {
  forEachRemoteFree([&](Bag &Home, size_t Index, FreeSlot Slot, Record Old) {
    // The neighbours cannot be checked: the owner may be replacing them.
    checkCanaries(Home, Index, Old);
    Home.wipe(Slot.Address, /*From=*/Old.size(), Old.size());
    if (Parameters->Sweeps) {
      Slot.Known->store(Old.held());
      return countHeldBytes(Home.slotSize());
    }
    Slot.Known->store(Old);
    retire(Home.sizeClass(), Slot);
    Busy -= Home.slotSize();
  });
}

bool Heap::takeBackAsVisitor(bool Trims) {
  const VisitorAccess Access(Lock);
  if (!Access) {
    // The next attempt comes soon, but not at every free.
    __atomic_store_n(&PendingBytes,
                     __atomic_load_n(&PendingBytes, __ATOMIC_RELAXED) / 2,
                     __ATOMIC_RELAXED);
    return false;
  }
  retireRemoteFrees();
  if (Trims)
    return releaseDirty(~size_t(0));
  return idle() > Allowance + Busy / 2 && releaseDirty(idle() - Allowance / 2);
}

} // namespace backstop::freeguard
