//===- Large.cpp - Objects with a mapping of their own --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ArenaMutex guards the lists and the map. No system call that takes time in
// proportion to an object is made with it held.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Large.h"
#include "arch/x86_64/CPU.h"
#include "core/Print.h"
#include "mechanisms/freeguard/Canary.h"
#include "mechanisms/freeguard/Guards.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

struct LargeObject : Extent {
  bool IsLive;
  Guard Before, After;
  ObjectInfo Info;
  /// The mapping reaches at least a granule past the object's start, so that no
  /// other object starts in that granule.
  uintptr_t Mapping;
  size_t Length;
  Canary Secret;
  /// Links the object into the quarantine, or into the list of spare records.
  LargeObject *Next;

  uintptr_t end() const { return Info.Start + Info.Size; }
  uintptr_t guardBefore() const {
    return alignDown(Info.Start, PageSize) - PageSize;
  }
  uintptr_t guardAfter() const { return alignUp(end(), PageSize); }
  size_t canarySize() const {
    return min(sizeof(Canary), guardAfter() - end());
  }
};

constexpr size_t MaxSize = arch::AddressSpaceSize;

static LargeObject *Spare, *Oldest, *Newest;
static size_t QuarantineCount, QuarantineBytes, LiveCount, LiveBytes;

static void count(intptr_t Objects, intptr_t Bytes) {
  __atomic_fetch_add(&LiveCount, Objects, __ATOMIC_RELAXED);
  __atomic_fetch_add(&LiveBytes, Bytes, __ATOMIC_RELAXED);
}

/// Returns the length of a mapping whose object starts \p Offset bytes in.
static size_t lengthFor(size_t Offset, size_t Size) {
  return alignUp(Offset + max(Size, Granule), PageSize) + PageSize;
}

static LargeObject *newRecord() {
  ScopedLock Lock(ArenaMutex);
  LargeObject *New = Spare;
  if (New)
    Spare = New->Next;
  else if (!(New = static_cast<LargeObject *>(cutMetadata(sizeof(*New)))))
    return nullptr;
  New->QuickOwner = NoHeap;
  New->IsLarge = true;
  return New;
}

static void dropRecord(LargeObject &Object) {
  ScopedLock Lock(ArenaMutex);
  if (findExtent(Object.Info.Start) == &Object)
    setExtent(Object.Info.Start, 1, nullptr);
  Object.IsLive = false;
  Object.Next = Spare;
  Spare = &Object;
}

/// Once a limit has been lifted, the kernel may get to a bag's hole. This moves
/// an object on from there, and leaves the hole filled and inaccessible.
static bool moveOutOfBags(LargeObject &Object, size_t Offset,
                          size_t Alignment) {
  for (Extent *Found;
       (Found = findExtent(Object.Info.Start)) && !Found->IsLarge;) {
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
  Object.IsLive = true;
  return setExtent(Object.Info.Start, 1, &Object);
}

static void guardEnd(LargeObject &Object) {
  if (Object.After == Guard::None)
    Object.After = installGuard(Object.guardAfter());
  copyBytes(reinterpret_cast<void *>(Object.end()), &Object.Secret,
            Object.canarySize());
}

static void discard(LargeObject &Object) {
  const uintptr_t Mapping = Object.Mapping;
  const size_t Length = Object.Length;
  dropRecord(Object);
  if (Mapping)
    unmapPages(Mapping, Length);
}

void *allocateLarge(size_t Size, size_t Alignment, Family From) {
  if (Size > MaxSize || Alignment > MaxSize)
    return nullptr;
  LargeObject *New = newRecord();
  if (!New)
    return nullptr;
  const size_t Rounded = alignUp(Size, min(Alignment, PageSize));
  const size_t Offset = PageSize + -Rounded % PageSize;
  New->Length = lengthFor(Offset, Size) + alignDown(Alignment - 1, PageSize);
  New->Mapping = mapPages(New->Length);
  New->Info = {alignUp(New->Mapping + Offset, Alignment), Size, From};
  if (!New->Mapping || !publish(*New, Offset, Alignment)) {
    discard(*New);
    return nullptr;
  }
  New->Secret = drawCanary();
  New->After = Guard::None;
  New->Before = installGuard(New->guardBefore());
  guardEnd(*New);
  count(1, Size);
  return reinterpret_cast<void *>(New->Info.Start);
}

static LargeObject *largeAt(uintptr_t Address) {
  Extent *Found = findExtent(Address);
  return Found && Found->IsLarge ? static_cast<LargeObject *>(Found) : nullptr;
}

LargeObject *findLarge(uintptr_t Address) {
  LargeObject *Found = largeAt(Address);
  return Found && Found->Info.Start == Address ? Found : nullptr;
}

ObjectInfo largeObjectAround(uintptr_t Address) {
  const size_t Reach =
      min(Address, __atomic_load_n(&LiveBytes, __ATOMIC_RELAXED) + Granule);
  for (size_t Distance = 0; Distance <= Reach; Distance += Granule)
    if (LargeObject *Found = largeAt(Address - Distance))
      if (Found->IsLive && Address - Found->Info.Start < Found->Info.Size)
        return Found->Info;
  return {};
}

bool isLive(const LargeObject &Object) {
  return __atomic_load_n(&Object.IsLive, __ATOMIC_RELAXED);
}

ObjectInfo describe(const LargeObject &Object) { return Object.Info; }

void checkLarge(const LargeObject &Object, Family From, size_t Size) {
  if (!isLive(Object))
    reportDoubleFree(Object.Info);
  checkRelease(Object.Info, From, Size);
  const auto *Found = reinterpret_cast<const uint8_t *>(Object.end());
  for (size_t I = 0; I < Object.canarySize(); ++I)
    if (Found[I] != uint8_t(Object.Secret >> 8 * I))
      reportOverflow(Object.end() + I, Object.Info);
}

/// Unmaps the oldest object in quarantine if there are more than \p Count, or
/// if there are several and they have more than \p Bytes. Returns the length
/// of its mapping, or 0.
static size_t evict(size_t Count, size_t Bytes) {
  LargeObject *Victim;
  {
    ScopedLock Lock(ArenaMutex);
    if (QuarantineCount <= Count &&
        (QuarantineCount <= 1 || QuarantineBytes <= Bytes))
      return 0;
    Victim = Oldest;
    Oldest = Victim->Next;
    --QuarantineCount;
    QuarantineBytes -= Victim->Length;
  }
  const size_t Length = Victim->Length;
  discard(*Victim);
  return Length;
}

void fitQuarantineInto(size_t Limit) {
  // The program's own mappings need room too.
  const size_t Bytes = min(Limit / 16, MaxSize / 1024);
  while (evict(Parameters->Quarantine, Bytes))
    continue;
  // Of an object that is too large by itself, the start is kept.
  ScopedLock Lock(ArenaMutex);
  if (QuarantineCount != 1)
    return;
  const size_t Kept = max(alignDown(Bytes, PageSize),
                          lengthFor(Oldest->Info.Start - Oldest->Mapping, 0));
  if (Kept < Oldest->Length &&
      !failed(os::unmap(Oldest->Mapping + Kept, Oldest->Length - Kept)))
    QuarantineBytes = Oldest->Length = Kept;
}

static void quarantine(LargeObject &Object) {
  forgetStacks(Object.Mapping, Object.Length);
  {
    ScopedLock Lock(ArenaMutex);
    Object.Next = nullptr;
    (Oldest ? Newest->Next : Oldest) = &Object;
    Newest = &Object;
    ++QuarantineCount;
    QuarantineBytes += Object.Length;
  }
  fitQuarantineInto(addressSpaceLimit());
}

bool shortenQuarantine(size_t Size) {
  size_t Freed = 0;
  while (const size_t Length = evict(0, 0))
    if ((Freed += Length) >= Size)
      break;
  return Freed;
}

void freeLarge(LargeObject &Object) {
  if (!__atomic_exchange_n(&Object.IsLive, false, __ATOMIC_ACQ_REL))
    reportDoubleFree(Object.Info);
  count(-1, -Object.Info.Size);
  forgetGuard(Object.Before);
  forgetGuard(Object.After);
  if (revokePages(Object.Mapping, Object.Length) ||
      installMarkers(Object.Mapping, Object.Length))
    quarantine(Object);
  else
    discard(Object);
}

/// Gives \p Object, which has no guards, a mapping of \p Length bytes. Returns
/// its record, which is a new one if it has moved.
static LargeObject &remap(LargeObject &Object, size_t Length) {
  LargeObject *Moved = newRecord();
  if (!Moved)
    return Object;
  const long Mapping =
      os::resize(Object.Mapping, Object.Length, Length, /*MayMove=*/true);
  if (failed(Mapping) || uintptr_t(Mapping) == Object.Mapping) {
    Object.Length = failed(Mapping) ? Object.Length : Length;
    dropRecord(*Moved);
    return Object;
  }
  const size_t Offset = Object.Info.Start - Object.Mapping;
  *Moved = Object;
  Moved->Info.Start = Mapping + Offset;
  Moved->Mapping = Mapping;
  Moved->Length = Length;
  Object.IsLive = false;
  // Another thread's mapping may get there first.
  if (!failed(os::mapNoReplace(Object.Mapping, Object.Length)))
    quarantine(Object);
  else
    dropRecord(Object);
  // The object cannot go back, and realloc may not lose it.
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
  if (Page < End && releasePages(Page, Object.guardAfter() - Page))
    End = Page;
  __builtin_memset(reinterpret_cast<void *>(First), 0, End - First);
}

void *resizeLarge(LargeObject &Given, size_t Size) {
  if (Size > MaxSize)
    return nullptr;
  const bool EndsInSamePage =
      alignUp(Given.Info.Start + Size, PageSize) == Given.guardAfter();
  if (!EndsInSamePage && !removeGuard(Given.guardAfter(), Given.After))
    return nullptr;
  LargeObject *Object = &Given;
  __builtin_memset(reinterpret_cast<void *>(Object->end()), 0,
                   Object->canarySize());
  if (Parameters->Destroys && Size < Object->Info.Size)
    wipeTail(*Object, Size);
  const size_t Needed = lengthFor(Object->Info.Start - Object->Mapping, Size);
  const bool Grows = Needed > Object->Length;
  // Room to spare keeps growth by small steps linear in time.
  if (!EndsInSamePage && (Grows || Needed < Object->Length / 4 * 3) &&
      removeGuard(Object->guardBefore(), Object->Before)) {
    Object = &remap(*Object,
                    Grows ? alignUp(Needed + Needed / 8, PageSize) : Needed);
    // A limit may allow only what is needed.
    if (Needed > Object->Length)
      Object = &remap(*Object, Needed);
    Object->Before = installGuard(Object->guardBefore());
  }
  const bool Fits = Needed <= Object->Length;
  if (Fits) {
    count(0, Size - Object->Info.Size);
    Object->Info.Size = Size;
    Object->Info.From = Family::Malloc;
  }
  guardEnd(*Object);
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
