//===- Free.cpp - Freeing and resizing objects ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The quick path frees a sound object of the thread's own heap. Whatever it
// does not like goes to the slow path, which checks again and says what is
// wrong.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/CPU.h"
#include "mechanisms/freeguard/Access.h"
#include "mechanisms/freeguard/Checks.h"
#include "mechanisms/freeguard/Large.h"
#include "mechanisms/freeguard/Room.h"
#include "mechanisms/freeguard/Threads.h"
#include "services/heap/Pages.h"

using namespace backstop;
using namespace backstop::freeguard;
using namespace backstop::heap;

namespace {
/// Finds the slot that starts at an address. It converts to false if there is
/// none.
struct Slot {
  explicit Slot(uintptr_t Address) : Address(Address) {
    Extent *Found = findExtent(Address);
    if (Found && !Found->IsLarge) {
      Home = static_cast<Bag *>(Found);
      Index = Home->indexOf(Address);
    }
  }
  explicit operator bool() const { return Home && Index < Home->slotCount(); }
  Record &record() const { return Home->records()[Index]; }
  bool isOwn() const { return &Home->owner() == ThreadHeap; }

  uintptr_t Address;
  Bag *Home = nullptr;
  size_t Index = 0;
};
} // namespace

/// Reports unless the object in \p Given is fit to be freed in this way.
static Record check(const Slot &Given, Family From, size_t Size) {
  const Record Known = Given.record().load();
  if (!Known.wasUsed())
    reportInvalidFree(Given.Address);
  if (!Known.isLive())
    reportDoubleFree(Known.describe(Given.Address));
  if (!Known.isLiveFrom(From) || Size != UnknownSize)
    checkRelease(Known.describe(Given.Address), From, Size);
  checkCanary(*Given.Home, Given.Index, Known);
  return Known;
}

/// Checks the free of an address at which no slot starts. Returns the large
/// object that starts there, or reports.
static LargeObject &checkOther(const Slot &Given, Family From, size_t Size) {
  LargeObject *Object = findLarge(Given.Address);
  if (!Object)
    reportInvalidFree(Given.Address,
                      Given.Home ? Given.Home->objectAround(Given.Address)
                                 : largeObjectAround(Given.Address));
  checkLarge(*Object, From, Size);
  return *Object;
}

static void freeSlot(const Slot &Given, Record Known) {
  Bag &Home = *Given.Home;
  Heap &Owner = Home.owner();
  if (Parameters->Destroys)
    __builtin_memset(reinterpret_cast<void *>(Given.Address), 0, Known.size());
  const BorrowedHeap Borrowed(Owner);
  if (Borrowed || Given.isOwn()) {
    // Another borrower may have been here since the check.
    if (!Given.record().load().isLive())
      reportDoubleFree(Known.describe(Given.Address));
    if (!Parameters->freesQuickly() ||
        !areCanariesIntact(Home, Given.Address, &Given.record(),
                           Known.size())) {
      // A visitor wipes the canary of a neighbour that has just been freed.
      const OwnerAccess Access(Owner.Lock);
      checkNeighbors(Home, Given.Index);
    }
    if (Lane *Full = Owner.put(Home.sizeClass(),
                               {Given.Address, &Given.record()}, Known))
      Owner.shorten(Home.sizeClass(), *Full);
    return;
  }
  if (!Given.record().replace(Known, Known.remote()))
    reportDoubleFree(Known.describe(Given.Address));
  Owner.freeRemotely(Home, Given.Index);
  takeBackIfUnowned(Owner);
}

__attribute__((noinline)) static void deallocateSlowly(uintptr_t Address,
                                                       Family From, size_t Size,
                                                       uintptr_t Caller) {
  noteCaller(Caller);
  if (const Slot Given(Address); Given)
    freeSlot(Given, check(Given, From, Size));
  else
    freeLarge(checkOther(Given, From, Size));
}

__attribute__((always_inline)) static inline bool
freeQuickly(uintptr_t Address, Family From, size_t Size) {
  Heap *Own = ThreadHeap;
  Extent *Found = findExtent(Address);
  if (!Found || Found->QuickOwner != uintptr_t(Own))
    return false;
  Bag &Home = *static_cast<Bag *>(Found);
  const size_t Index = Home.indexOf(Address);
  if (Index >= Home.slotCount())
    return false;
  Record *Known = Home.records() + Index;
  const Record Old = Known->load();
  if (!Old.isLiveFrom(From) || (Size != UnknownSize && Size != Old.size()) ||
      !areCanariesIntact(Home, Address, Known, Old.size()))
    return false;
  if (Lane *Full = Own->put(Home.sizeClass(), {Address, Known}, Old))
    Own->shorten(Home.sizeClass(), *Full);
  return true;
}

void heap::deallocate(void *Object, Family From, size_t Size,
                      uintptr_t Caller) {
  if (Object &&
      __builtin_expect(!freeQuickly(uintptr_t(Object), From, Size), false))
    deallocateSlowly(uintptr_t(Object), From, Size, Caller);
}

/// Only the slot's heap may move a canary, which its frees read at any time.
static bool resizeInPlace(const Slot &Given, Record Known, size_t Size) {
  const size_t SlotSize = Given.Home->slotSize();
  if (!Given.isOwn() || Size > SlotSize - sizeof(Canary) ||
      Size + sizeof(Canary) < SlotSize / 2)
    return false;
  // The child of a fork must not find it live without a canary.
  Given.record().store(Known.freed());
  keepStoreOrder();
  storeCanary(Given.Address + Known.size(), 0);
  if (Parameters->Destroys && Size < Known.size())
    __builtin_memset(reinterpret_cast<void *>(Given.Address + Size), 0,
                     Known.size() - Size);
  Heap::place(Given.Home->sizeClass(), {Given.Address, &Given.record()}, Size,
              Family::Malloc);
  return true;
}

/// An object that grows to this size is made large, so that it can go on
/// growing without copies, and without leaving a trail of idle slots.
constexpr size_t MinRemappedSize = 64 << 10;

/// A large object costs up to four mappings, so one that would fit a slot is
/// made or kept large only while there are few.
static bool areLargeObjectsFew() { return countLargeObjects() < 1024; }

static bool staysLarge(size_t OldSize, size_t Size) {
  return Size >= Parameters->LargeSize / 2 ||
         (Size >= MinRemappedSize && (Size > OldSize || areLargeObjectsFew()));
}

static void *allocateGrowing(size_t Size, uintptr_t Caller) {
  if (areLargeObjectsFew())
    if (void *New = allocateLarge(Size, MinAlignment, Family::Malloc))
      return New;
  return allocate(Size, Family::Malloc, Caller);
}

void *heap::reallocate(void *Object, size_t Size, uintptr_t Caller) {
  noteCaller(Caller);
  ObjectInfo Old;
  LargeObject *Large = nullptr;
  if (const Slot Given{uintptr_t(Object)}; Given) {
    const Record Known = check(Given, Family::Malloc, UnknownSize);
    if (resizeInPlace(Given, Known, Size))
      return Object;
    Old = Known.describe(Given.Address);
  } else {
    Large = &checkOther(Given, Family::Malloc, UnknownSize);
    Old = describe(*Large);
  }
  const bool Grows = Size >= MinRemappedSize && Size > Old.Size;
  if (Heap *Own = ThreadHeap; Own && Grows) {
    Own->takeBackRemoteFrees();
    Own->noteGrowth(min(Size - Old.Size, arch::AddressSpaceSize));
  }
  if (Large && staysLarge(Old.Size, Size)) {
    void *Resized = resizeLarge(*Large, Size);
    // A copy would need room for both objects at once.
    while (!Resized && ~addressSpaceLimit() && makeRoom(Size))
      Resized = resizeLarge(*Large, Size);
    if (Resized)
      return Resized;
  }
  void *New = Grows ? allocateGrowing(Size, Caller)
                    : allocate(Size, Family::Malloc, Caller);
  if (New) {
    __builtin_memcpy(New, Object, min(Size, Old.Size));
    deallocate(Object, Old.From, UnknownSize, Caller);
  }
  return New;
}

size_t heap::sizeOf(const void *Object, uintptr_t Caller) {
  if (const Slot Given{uintptr_t(Object)}; Given) {
    if (const Record Known = Given.record().load(); Known.isLive())
      return Known.size();
  } else if (LargeObject *Large = findLarge(Given.Address)) {
    if (isLive(*Large))
      return describe(*Large).Size;
  }
  noteCaller(Caller);
  reportInvalidQuery(uintptr_t(Object));
}
