//===- Large.cpp - Objects that have a mapping of their own ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Large.h"
#include "arch/x86_64/CPU.h"
#include "core/Print.h"
#include "mechanisms/freeguard/Arena.h"
#include "mechanisms/freeguard/Quarantine.h"
#include "mechanisms/freeguard/RemoteZone.h"
#include "mechanisms/freeguard/SparePages.h"
#include "os/Memory.h"
#include "os/Random.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

constexpr size_t MaxSize = arch::AddressSpaceSize;

static size_t LiveCount, LiveBytes;

static void count(intptr_t Objects, intptr_t Bytes) {
  __atomic_fetch_add(&LiveCount, Objects, __ATOMIC_RELAXED);
  __atomic_fetch_add(&LiveBytes, Bytes, __ATOMIC_RELAXED);
}

/// Once a limit has been lifted, the kernel may get to a bag's hole. This moves
/// an object on from there, and leaves the hole filled and inaccessible.
static bool moveOutOfBags(LargeObject &Object, size_t Offset,
                          size_t Alignment) {
  for (Extent *Found;
       (Found = findExtent(Object.Info.Start)) && !Found->isLarge();) {
    const uintptr_t From = Object.Mapping, To = mapPages(Object.Length);
    if (!To)
      return false;
    if (failed(os::move(From, Object.Length, To, Object.Length))) {
      unmapPages(To, Object.Length);
      return false;
    }
    os::mapNoReplace(From, Object.Length);
    Object.Info.Start = alignUp(To + Offset, Alignment);
    Object.Mapping = To;
  }
  return true;
}

/// The object starts at the first multiple of \p Alignment that is \p Offset
/// bytes or more into its mapping.
static bool publish(LargeObject &Object, size_t Offset, size_t Alignment = 1) {
  if (!moveOutOfBags(Object, Offset, Alignment))
    return false;
  ScopedLock Lock(ArenaMutex);
  if (isMisplaced(Object.addresses())) {
    const long To = moveToRemoteZone(Object.addresses(), Object.Length);
    if (!failed(To)) {
      Object.Info.Start = alignUp(To + Offset, Alignment);
      Object.Mapping = To;
    } else if (findUnmappedIn(Object.addresses())) {
      return false;
    }
  }
  Object.IsLive = true;
  return setExtent(Object.Info.Start, 1, &Object);
}

/// A canary takes up to eight bytes on each side, as far as they lie in the
/// object's own pages.
static size_t canarySize(const LargeObject &Object) {
  return min(sizeof(Canary), Object.endPage() - Object.end());
}
static bool hasFrontCanary(const LargeObject &Object) {
  return Object.Info.Start != Object.firstPage();
}

static void storeCanaries(const LargeObject &Object) {
  const Canary Secret = patternOf(Object.Seed);
  copyBytes(reinterpret_cast<void *>(Object.end()), &Secret,
            canarySize(Object));
  if (hasFrontCanary(Object))
    storeCanary(Object.Info.Start - sizeof(Canary), Secret);
}

/// Returns a record with a mapping of at least \p Length bytes, or null. It
/// says in \p IsAccessible whether all of that is, or none.
static LargeObject *newMapping(size_t Length, bool MayReuse,
                               bool &IsAccessible) {
  Range Pages = MayReuse ? takeSparePages(Length) : Range();
  IsAccessible = !Pages.empty();
  if (!IsAccessible)
    tradeSparePages(Length);
  if (MayReuse && !IsAccessible)
    if (LargeObject *Old = takeFromQuarantine(Length))
      return Old;
  if (!IsAccessible) {
    const long Start = os::map(0, Length, PROT_NONE);
    if (failed(Start))
      return nullptr;
    Pages = {uintptr_t(Start), Start + Length};
  }
  LargeObject *New = newRecord();
  if (!New) {
    unmapPages(Pages.Start, Pages.size());
    return nullptr;
  }
  New->Mapping = Pages.Start;
  New->Length = Pages.size();
  New->IsReusable = MayReuse;
  return New;
}

void *allocateLarge(size_t Size, size_t Alignment, Family From) {
  if (Size > MaxSize || Alignment > MaxSize)
    return nullptr;
  const size_t Rounded = alignUp(Size, min(Alignment, PageSize));
  const size_t Offset = PageSize + -Rounded % PageSize;
  bool IsAccessible;
  LargeObject *New =
      newMapping(lengthFor(Offset, Size) + alignDown(Alignment - 1, PageSize),
                 /*MayReuse=*/Alignment < PageSize, IsAccessible);
  if (!New)
    return nullptr;
  New->Info = {alignUp(New->Mapping + Offset, Alignment), Size, From};
  if (!publish(*New, Offset, Alignment) || (!IsAccessible && !New->open())) {
    discard(*New);
    return nullptr;
  }
  if (IsAccessible)
    New->guard();
  New->Seed = Random().next();
  storeCanaries(*New);
  count(1, Size);
  return reinterpret_cast<void *>(New->Info.Start);
}

LargeObject *findLarge(uintptr_t Address) {
  LargeObject *Found = largeInGranule(Address);
  return Found && Found->Info.Start == Address ? Found : nullptr;
}

bool isLive(const LargeObject &Object) {
  return __atomic_load_n(&Object.IsLive, __ATOMIC_RELAXED);
}

void checkLarge(const LargeObject &Object, Family From, size_t Size) {
  if (!isLive(Object))
    reportDoubleFree(Object.Info);
  checkRelease(Object.Info, From, Size);
  const Canary Secret = patternOf(Object.Seed);
  Canary Found = Secret;
  copyBytes(&Found, reinterpret_cast<void *>(Object.end()), canarySize(Object));
  if (Found != Secret)
    reportOverflow(Object.end() + firstByteOf(Found ^ Secret), Object.Info);
  const uintptr_t Front = Object.Info.Start - sizeof(Canary);
  if (hasFrontCanary(Object) && (Found = loadCanary(Front)) != Secret)
    reportOverflow(Front + lastByteOf(Found ^ Secret), Object.Info);
}

void freeLarge(LargeObject &Object) {
  if (!__atomic_exchange_n(&Object.IsLive, false, __ATOMIC_ACQ_REL))
    reportDoubleFree(Object.Info);
  count(-1, -Object.Info.Size);
  keepPagesOf(Object);
  quarantine(Object);
}

/// Resizes a mapping by way of another address, so that its own stay mapped all
/// the while. Returns the new address, or an error.
static long resizeElsewhere(uintptr_t Start, size_t Size, size_t NewSize) {
  const long Between = os::moveContents(Start, Size);
  if (failed(Between))
    return Between;
  const long New = os::resize(Between, Size, NewSize, /*MayMove=*/true);
  if (failed(New) && failed(os::move(Between, Size, Start, Size)))
    fatal("out-of-memory", "cannot put back an object that realloc has moved");
  return New;
}

/// Makes \p Moved the record of \p Object, which now has the mapping \p To.
static void handOver(LargeObject &Object, LargeObject &Moved, Range To) {
  Moved.Info = Object.Info;
  Moved.Info.Start += To.Start - Object.Mapping;
  Moved.Mapping = To.Start;
  Moved.Length = To.size();
  Moved.Seed = Object.Seed;
  Moved.IsReusable = Object.IsReusable;
  Object.IsLive = false;
}

/// Moves \p Object without taking addresses for both of its mappings. Outside
/// the zone that is a last resort.
static bool moveUnderLimit(LargeObject &Object, LargeObject &Moved,
                           size_t Length, bool IsLastResort) {
  const Range From = Object.addresses();
  {
    ScopedLock Lock(ArenaMutex);
    if (!(isRemoteZoneInUse() || isUnmappedExposed()) ||
        !(IsLastResort || remoteZone().contains(From.Start)))
      return false;
    const long To = moveToRemoteZone(From, Length);
    if (failed(To))
      return false;
    handOver(Object, Moved, {uintptr_t(To), To + Length});
    holdUnmapped(Object);
  }
  forgetStacks(From.Start, From.size());
  return true;
}

static bool mayKernelChoose() {
  ScopedLock Lock(ArenaMutex);
  return !isUnmappedExposed();
}

// These two give \p Object a mapping of \p Length bytes if they can, and return
// whether it has passed to the record \p Moved for that.

/// Under sweeping, only a scan lets addresses go.
static bool moveAndHold(LargeObject &Object, LargeObject &Moved,
                        size_t Length) {
  if (moveUnderLimit(Object, Moved, Length, /*IsLastResort=*/false))
    return true;
  // The contents must not lie at a held object's addresses even for a moment.
  const long To = mayKernelChoose()
                      ? resizeElsewhere(Object.Mapping, Object.Length, Length)
                      : -ENOMEM;
  if (failed(To))
    return moveUnderLimit(Object, Moved, Length, /*IsLastResort=*/true);
  handOver(Object, Moved, {uintptr_t(To), To + Length});
  quarantine(Object);
  return true;
}

static bool moveIfNeeded(LargeObject &Object, LargeObject &Moved,
                         size_t Length) {
  const long To =
      os::resize(Object.Mapping, Object.Length, Length, /*MayMove=*/true);
  if (failed(To) || uintptr_t(To) == Object.Mapping) {
    Object.Length = failed(To) ? Object.Length : Length;
    return false;
  }
  handOver(Object, Moved, {uintptr_t(To), To + Length});
  if (!failed(os::mapNoReplace(Object.Mapping, Object.Length)))
    quarantineEmpty(Object);
  else // Another thread's mapping has got there first.
    dropRecord(Object);
  return true;
}

/// Gives \p Object, which has no guards, a mapping of \p Length bytes. Returns
/// its record, which is a new one if it has moved.
static LargeObject &remap(LargeObject &Object, size_t Length) {
  LargeObject *Moved = newRecord();
  if (!Moved)
    return Object;
  if (!(Parameters->Sweeps ? moveAndHold : moveIfNeeded)(Object, *Moved,
                                                         Length)) {
    dropRecord(*Moved);
    return Object;
  }
  // The object cannot go back, and realloc may not lose it.
  const size_t Offset = Moved->Info.Start - Moved->Mapping;
  if (!publish(*Moved, Offset) &&
      !(shortenQuarantine(MaxSize) && publish(*Moved, Offset)))
    fatal("out-of-memory",
          "no room to record an object that realloc has moved");
  return *Moved;
}

/// Zeroes \p Object from offset \p From on, without faulting whole pages in.
static void wipeTail(const LargeObject &Object, size_t From) {
  const uintptr_t First = Object.Info.Start + From;
  uintptr_t End = Object.end();
  const uintptr_t Page = alignUp(First, PageSize);
  if (Page < End && releasePages(Page, Object.endPage() - Page))
    End = Page;
  __builtin_memset(reinterpret_cast<void *>(First), 0, End - First);
}

void *resizeLarge(LargeObject &Given, size_t Size) {
  if (Size > MaxSize)
    return nullptr;
  const bool EndsInSamePage =
      alignUp(Given.Info.Start + Size, PageSize) == Given.endPage();
  if (!EndsInSamePage && !Given.unguard())
    return nullptr;
  LargeObject *Object = &Given;
  __builtin_memset(reinterpret_cast<void *>(Object->end()), 0,
                   canarySize(*Object));
  if (Size < Object->Info.Size)
    wipeTail(*Object, Size);
  const size_t Needed = lengthFor(Object->Info.Start - Object->Mapping, Size);
  const bool Grows = Needed > Object->Length;
  tradeSparePages(Size - min(Size, Object->Info.Size));
  // Room to spare keeps growth by small steps linear in time.
  if (!EndsInSamePage && (Grows || Needed < Object->Length / 4 * 3)) {
    Object = &remap(*Object,
                    Grows ? alignUp(Needed + Needed / 8, PageSize) : Needed);
    // A limit may allow only what is needed.
    if (Needed > Object->Length)
      Object = &remap(*Object, Needed);
  }
  const bool Fits = Needed <= Object->Length;
  if (Fits) {
    count(0, Size - Object->Info.Size);
    Object->Info.Size = Size;
    Object->Info.From = Family::Malloc;
  }
  if (!EndsInSamePage)
    Object->guard();
  storeCanaries(*Object);
  return Fits ? reinterpret_cast<void *>(Object->Info.Start) : nullptr;
}

size_t countLargeObjects() {
  return __atomic_load_n(&LiveCount, __ATOMIC_RELAXED);
}

void addUsageOfLarge(Usage &Total) {
  Total.Large += __atomic_load_n(&LiveBytes, __ATOMIC_RELAXED);
  Total.LargeCount += countLargeObjects();
}

} // namespace backstop::freeguard
