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
#include "mechanisms/freeguard/Pacing.h"
#include "mechanisms/freeguard/Quarantine.h"
#include "mechanisms/freeguard/Room.h"
#include "mechanisms/freeguard/Threads.h"
#include "mechanisms/freeguard/Zeroing.h"
#include "os/glibc/Process.h"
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
    if (Found && !Found->isLarge()) {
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
  checkCanaries(*Given.Home, Given.Index, Known);
  return Known;
}

static ObjectInfo largeObjectAround(uintptr_t Address) {
  const LargeObject *Found = largeAround(Address);
  if (!Found || !isLive(*Found) ||
      Address - Found->Info.Start >= Found->Info.Size)
    return {};
  return Found->Info;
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

/// Frees an object that has been checked into its heap, which this thread has.
__attribute__((always_inline)) static inline bool
put(Heap &Owner, Bag &Home, FreeSlot Slot, Record Old) {
  // Sweeping promises to catch even two frees at the same instant.
  if (Parameters->Sweeps && !libc::isSingleThreaded() &&
      !Slot.Known->replace(Old, Old.freed()))
    reportDoubleFree(Old.describe(Slot.Address));
  return Owner.put(Home, Slot, Old,
                   /*From=*/Parameters->Destroys ? 0 : Old.size());
}

static void freeSlot(const Slot &Given, Record Known) {
  Bag &Home = *Given.Home;
  Heap &Owner = Home.owner();
  const BorrowedHeap Borrowed(Owner);
  if (Borrowed || Given.isOwn()) {
    // Another borrower may have been here since the check.
    if (!Given.record().load().isLive())
      reportDoubleFree(Known.describe(Given.Address));
    if (Home.QuickOwner == NoHeap ||
        !areCanariesIntact(Home, Given.Address, &Given.record(),
                           Known.size())) {
      // A visitor wipes the canary of a neighbour that has just been freed.
      const OwnerAccess Access(Owner.Lock);
      checkNeighbors(Home, Given.Index);
    }
    put(Owner, Home, {Given.Address, &Given.record()}, Known);
    return;
  }
  if (Parameters->Destroys)
    wipe(Given.Address, Known.size());
  if (!Given.record().replace(Known, Known.remote()))
    reportDoubleFree(Known.describe(Given.Address));
  Owner.freeRemotely(Home, Given.Index);
  takeBackIfUnowned(Owner);
}

/// Call this once a large object has been freed, or has moved.
static void sweepLargeIfDue() {
  if (!Parameters->Sweeps)
    return;
  if (!areHeldObjectsInTheWay())
    return sweepIfDue();
  sweepNow();
  unmapHeldObjects(addressSpaceLimit());
}

__attribute__((noinline)) static void
deallocateSlowly(uintptr_t Address, Family From, size_t Size) {
  const Slot Given(Address);
  if (Given) {
    freeSlot(Given, check(Given, From, Size));
    if (Parameters->Sweeps)
      releaseHeldPagesIfDue();
    return;
  }
  freeLarge(checkOther(Given, From, Size));
  sweepLargeIfDue();
}

/// Does the part of the quick path that needs calls.
__attribute__((noinline)) static void finishFree(Bag &Home, FreeSlot Slot,
                                                 Record Old) {
  if (put(*ThreadHeap, Home, Slot, Old))
    releaseHeldPagesIfDue();
}

/// Reports the damage that the quick path has found, unless a visitor has only
/// just wiped a neighbour.
__attribute__((noinline)) static void freeAfterDamage(uintptr_t Address) {
  const Slot Given(Address);
  const Record Known = Given.record().load();
  freeSlot(Given, check(Given, Known.describe(Address).From, UnknownSize));
}

void heap::deallocate(void *Object, Family From, size_t Size,
                      uintptr_t Caller) {
  if (!Object)
    return;
  noteCaller(Caller);
  const auto Address = uintptr_t(Object);
  Extent *Found = findExtent(Address);
  if (__builtin_expect(!Found || Found->QuickOwner != uintptr_t(ThreadHeap), 0))
    return deallocateSlowly(Address, From, Size);
  Bag &Home = *static_cast<Bag *>(Found);
  const size_t Index = Home.indexOf(Address);
  if (__builtin_expect(Index >= Home.slotCount(), false))
    return deallocateSlowly(Address, From, Size);
  Record *Known = Home.records() + Index;
  const Record Old = Known->load();
  if (__builtin_expect(!Old.isLiveFrom(From) ||
                           (Size != UnknownSize && Size != Old.size()),
                       false))
    return deallocateSlowly(Address, From, Size);
  if (__builtin_expect(!areCanariesIntact(Home, Address, Known, Old.size()), 0))
    return freeAfterDamage(Address);

  const size_t Used = Home.usedBytes(Old.size());
  if (Used > Home.inlineWipeLimit())
    return finishFree(Home, {Address, Known}, Old);
  Known->store(Old.freed());
  keepStoreOrder();
  wipeInline(Address, Used);
  ThreadHeap->enlist(Home.sizeClass(), {Address, Known});
}

/// Only the slot's heap may move a canary, which its frees read at any time.
static bool resizeInPlace(const Slot &Given, Record Known, size_t Size) {
  const size_t SlotSize = Given.Home->slotSize();
  if (!Given.isOwn() || !Given.Home->isAccessible() ||
      Size > SlotSize - sizeof(Canary) || Size + sizeof(Canary) < SlotSize / 2)
    return false;
  // The child of a fork must not find it live without a canary.
  Given.record().store(Known.freed());
  keepStoreOrder();
  Given.Home->wipe(Given.Address,
                   Parameters->Destroys ? min(Size, Known.size())
                                        : Known.size(),
                   Known.size());
  Heap::place(Given.Home->sizeClass(), {Given.Address, &Given.record()}, Size,
              Family::Malloc);
  return true;
}

/// An object that grows to this size is made large, so that it can go on
/// growing without copies, and without leaving a trail of idle slots.
constexpr size_t MinRemappedSize = 64 << 10;

/// A large object costs three mappings, so one that would fit a slot is
/// made or kept large only while there are few.
static bool areLargeObjectsFew() { return countLargeObjects() < 1024; }

static bool staysLarge(size_t OldSize, size_t Size) {
  return Size >= Parameters->LargeSize ||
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
    Old = Large->Info;
  }
  const bool Grows = Size >= MinRemappedSize && Size > Old.Size;
  if (Heap *Own = ThreadHeap; Own && Grows) {
    Own->takeBackRemoteFrees();
    Own->noteGrowth(min(Size - Old.Size, arch::AddressSpaceSize));
  }
  if (Large && staysLarge(Old.Size, Size)) {
    void *Resized = resizeLarge(*Large, Size);
    // A copy would need room for both objects at once.
    for (unsigned Attempt = 0;
         !Resized && ~addressSpaceLimit() && makeRoom(Size, Attempt); ++Attempt)
      Resized = resizeLarge(*Large, Size);
    if (Resized && Resized != Object)
      sweepLargeIfDue();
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
      return Large->Info.Size;
  }
  noteCaller(Caller);
  reportInvalidQuery(uintptr_t(Object));
}
