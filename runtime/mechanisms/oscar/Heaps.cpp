//===- Heaps.cpp - Finding and locking heaps ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Heaps.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/History.h"

using namespace backstop::heap;

namespace backstop::oscar {

static Heap Heaps[MaxHeaps];

static unsigned heapCount() { return max(Parameters->HeapCount, 1U); }

Heap *HeapRange::begin() const { return Heaps; }
Heap *HeapRange::end() const { return Heaps + heapCount(); }

Heap &ownHeap() {
  static thread_local Heap *Own;
  if (__builtin_expect(!Own, false)) {
    static unsigned Turn;
    configure();
    Own = &Heaps[__atomic_fetch_add(&Turn, 1, __ATOMIC_RELAXED) % heapCount()];
  }
  return *Own;
}

LockedBlock::LockedBlock(uintptr_t Address) {
  // A live object's block stays, so there is no need to try again.
  Block *Entry = entryOf(Address);
  if (!isBlock(Entry))
    return;
  Owner = Entry->Owner;
  Owner->Lock.lock();
  if (Entry->Start && Entry->Start == alignDown(Address, BlockSize))
    Found = Entry;
}

/// Returns whether \p Address may be a freed object's start. \p Known gets that
/// object, or else the live one that it lies in.
static bool identify(uintptr_t Address, ObjectInfo &Known) {
  if (const LockedBlock Locked(Address); Block *Home = Locked.get()) {
    // A live one is a pool's, and was not freed in the pool's way.
    if (const Object Found = objectAt(*Home, Address)) {
      if (Found.Known->IsLive)
        return false;
      Known = Found.describe();
      return true;
    }
    if (const Object Found = objectAround(*Home, Address);
        Found && Found.Known->IsLive)
      Known = Found.describe();
    return false;
  }
  for (Heap &Each : allHeaps()) {
    const LockedHeap Locked(Each);
    for (const View *In = Each.Views.first(); In; In = In->Next) {
      if (Address < In->Swept || Address >= In->End)
        continue;
      if (In->Is == View::Kind::Solo)
        if (const Object Found = objectAround(*entryOf(In->Start), Address))
          Known = Found.describe();
      return false;
    }
  }
  // Its block is dead, and the records have gone with that.
  if (Address % MinAlignment || !wasHandedOut(Address))
    return false;
  Known.Start = Address;
  return true;
}

void reportBadFree(uintptr_t Address) {
  ObjectInfo Known;
  if (!identify(Address, Known))
    reportInvalidFree(Address, Known);
  Past Stacks;
  recall(Address, Known, Stacks);
  reportDoubleFree(Known);
}

} // namespace backstop::oscar

void backstop::heap::lockAllMutexes() {
  for (oscar::Heap &Each : oscar::allHeaps())
    Each.Lock.acquire();
  oscar::ArenaMutex.acquire();
}

void backstop::heap::unlockAllMutexes() {
  oscar::ArenaMutex.release();
  for (oscar::Heap &Each : oscar::allHeaps())
    Each.Lock.release();
}
