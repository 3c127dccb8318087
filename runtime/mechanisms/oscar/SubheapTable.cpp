//===- SubheapTable.cpp - Finding and locking subheaps --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/SubheapTable.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/History.h"
#include "mechanisms/oscar/Setup.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::oscar {

BACKSTOP_SPARSE_TABLE static Subheap SubheapTable[MaxSubheaps];

static unsigned subheapCount() { return max(Parameters->SubheapCount, 1U); }

Subheap *SubheapRange::begin() const { return SubheapTable; }
Subheap *SubheapRange::end() const { return SubheapTable + subheapCount(); }

Subheap &threadSubheap() {
  static thread_local Subheap *Own;
  if (__builtin_expect(!Own, false)) {
    static unsigned Turn;
    configure();
    Own = &SubheapTable[__atomic_fetch_add(&Turn, 1, __ATOMIC_RELAXED) %
                        subheapCount()];
  }
  return *Own;
}

LockedBlock::LockedBlock(uintptr_t Address) {
  // The block of a live object cannot change, so a lookup that loses a race was
  // not for a live object, and is not repeated.
  Block *Entry = entryOf(Address);
  if (!isBlock(Entry))
    return;
  Owner = Entry->Owner;
  Owner->Lock.lock();
  if (Entry->Start && Entry->Start == alignDown(Address, BlockSize))
    Found = Entry;
}

/// Returns whether \p Address may be the start of a freed object. \p Known gets
/// that object, or else the live object that contains the address.
static bool identify(uintptr_t Address, ObjectInfo &Known) {
  if (const LockedBlock Locked(Address); Block *Home = Locked.get()) {
    // An object that is live here belongs to a pool, and was passed to the
    // wrong function.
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
  for (Subheap &Each : allSubheaps()) {
    const LockedSubheap Locked(Each);
    for (const View *In = Each.Views.first(); In; In = In->Next) {
      if (Address < In->Frontier || Address >= In->End)
        continue;
      if (In->Is == View::Kind::Dedicated)
        if (const Object Found = objectAround(*entryOf(In->Start), Address))
          Known = Found.describe();
      return false;
    }
  }
  // The address lies in no live block. If it ever did, the records have gone
  // with that block.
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
  for (oscar::Subheap &Each : oscar::allSubheaps())
    Each.Lock.acquire();
  oscar::ArenaMutex.acquire();
}

void backstop::heap::unlockAllMutexes() {
  oscar::ArenaMutex.release();
  for (oscar::Subheap &Each : oscar::allSubheaps())
    Each.Lock.release();
}
