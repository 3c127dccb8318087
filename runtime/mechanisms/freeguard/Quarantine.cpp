//===- Quarantine.cpp - The addresses of freed large objects --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ArenaMutex guards the lists. No system call that takes time in proportion to
// an object is made with it held.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Quarantine.h"
#include "mechanisms/freeguard/AddressTree.h"
#include "mechanisms/freeguard/Arena.h"
#include "mechanisms/freeguard/HeldBytes.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

namespace {
struct Queue {
  void push(LargeObject &Object) {
    Object.Next = nullptr;
    (Oldest ? Newest->Next : Oldest) = &Object;
    Newest = &Object;
    ++Count;
    Bytes += Object.Length;
  }

  /// Removes the object after \p Previous, or the oldest if that is null.
  LargeObject &take(LargeObject *Previous = nullptr) {
    LargeObject *&Link = Previous ? Previous->Next : Oldest;
    LargeObject &Object = *Link;
    if (!(Link = Object.Next))
      Newest = Previous;
    --Count;
    Bytes -= Object.Length;
    return Object;
  }

  LargeObject *Oldest, *Newest;
  size_t Count, Bytes;
};
} // namespace

/// An object passes through these in order, unless it is held and unmapped.
static Queue Held, Waiting, Reusable, Unmapped;
static AddressTree UnmappedByAddress;

/// A sweep has failed to release this many of the held bytes.
static size_t TriedBytes;

constexpr size_t MaxReusable = 16;

/// A mapping that keeps its page tables cannot merge with its neighbours, and
/// counts as committed memory. So only few and short ones do.
constexpr size_t MaxReusableLength = 2 << 20, MaxHeldReusable = 256;

/// The program's own mappings need room too.
static size_t shareOf(size_t Limit) {
  return min(Limit / 16, arch::AddressSpaceSize / 1024);
}

/// Returns an object to unmap, if more than \p Count wait, or if there are
/// several and they have more than \p Bytes.
static LargeObject *findSurplus(size_t Count, size_t Bytes) {
  ScopedLock Lock(ArenaMutex);
  for (;;) {
    const bool IsTooLong = Waiting.Bytes + Reusable.Bytes > Bytes;
    if (Reusable.Count > (IsTooLong || !Count ? 0 : MaxReusable))
      return &Reusable.take();
    if (Waiting.Count <= Count && (Waiting.Count <= 1 || !IsTooLong))
      return nullptr;
    LargeObject &Oldest = Waiting.take();
    if (!Oldest.IsReusable)
      return &Oldest;
    Reusable.push(Oldest);
  }
}

void fitQuarantineInto(size_t Limit) {
  const size_t Share = shareOf(Limit);
  const size_t Bytes =
      Share - min(Share, __atomic_load_n(&Held.Bytes, __ATOMIC_RELAXED));
  while (LargeObject *Surplus = findSurplus(Parameters->Quarantine, Bytes))
    discard(*Surplus);
  // Of an object that is too large by itself, the start is kept.
  ScopedLock Lock(ArenaMutex);
  if (Waiting.Count != 1)
    return;
  LargeObject &Only = *Waiting.Oldest;
  const size_t Kept = max(alignDown(Bytes, PageSize),
                          lengthFor(Only.Info.Start - Only.Mapping, 0));
  if (Kept < Only.Length &&
      !failed(os::unmap(Only.Mapping + Kept, Only.Length - Kept)))
    Waiting.Bytes = Only.Length = Kept;
}

bool shortenQuarantine(size_t Size) {
  size_t Freed = 0;
  while (LargeObject *Surplus = findSurplus(0, 0)) {
    Freed += Surplus->Length;
    discard(*Surplus);
    if (Freed >= Size)
      break;
  }
  return Freed;
}

/// A held object holds no memory, but its addresses should not pile up.
static size_t weightOf(const LargeObject &Object) {
  return 8 * PageSize + Object.Length / 1024;
}

static void enqueue(LargeObject &Object) {
  forgetStacks(Object.Mapping, Object.Length);
  const size_t Weight = weightOf(Object);
  {
    ScopedLock Lock(ArenaMutex);
    (Parameters->Sweeps ? Held : Waiting).push(Object);
  }
  if (Parameters->Sweeps)
    countHeldBytes(Weight);
  fitQuarantineInto(addressSpaceLimit());
}

void quarantineEmpty(LargeObject &Object) {
  Object.IsReusable = false;
  enqueue(Object);
}

void quarantine(LargeObject &Object) {
  const uintptr_t Start = Object.Mapping;
  const size_t Length = Object.Length;
  const bool HadPair = Object.Guards == Guard::Pair;
  forgetGuard(Object.Guards);
  Object.Guards = Guard::None;
  if (Object.IsReusable && HadPair && Length <= MaxReusableLength &&
      __atomic_load_n(&Held.Count, __ATOMIC_RELAXED) < MaxHeldReusable &&
      releasePages(Start, Length) &&
      !failed(os::protect(Start, Length, PROT_NONE)))
    return enqueue(Object);
  if (revokePages(Start, Length) || installMarkers(Start, Length))
    return quarantineEmpty(Object);
  if (!Parameters->Sweeps)
    return discard(Object);
  // No mapping is left to make it inaccessible, but it must not be reused.
  releasePages(Start, Length);
  quarantineEmpty(Object);
}

LargeObject *takeFromQuarantine(size_t Length) {
  ScopedLock Lock(ArenaMutex);
  for (LargeObject *Previous = nullptr, *Each = Reusable.Oldest; Each;
       Previous = Each, Each = Each->Next) {
    if (Each->Length >= Length && Each->Length <= Length + Length / 4) {
      setExtent(Each->Info.Start, 1, nullptr);
      return &Reusable.take(Previous);
    }
  }
  return nullptr;
}

bool areHeldObjectsInTheWay() {
  const size_t Limit = addressSpaceLimit(), Share = shareOf(Limit);
  ScopedLock Lock(ArenaMutex);
  if (!~Limit || Held.Bytes <= Share || Held.Bytes - TriedBytes <= Share / 2)
    return false;
  TriedBytes = Held.Bytes;
  return true;
}

void holdUnmapped(LargeObject &Object) {
  Object.IsUnmapped = true;
  Unmapped.push(Object);
  UnmappedByAddress.insert(Object);
  countHeldBytes(weightOf(Object));
}

bool unmapHeldObjects(size_t Limit) {
  ScopedLock Lock(ArenaMutex);
  const size_t Before = Held.Bytes;
  for (size_t Count = Held.Count;
       Count && Held.Bytes > shareOf(Limit) / 2 && !remoteZone().empty();
       --Count) {
    LargeObject &Each = Held.take();
    if (failed(os::unmap(Each.Mapping, Each.Length)))
      Held.push(Each);
    else
      holdUnmapped(Each);
  }
  TriedBytes = Held.Bytes;
  return Held.Bytes < Before;
}

const LargeObject *findUnmappedIn(Range Addresses) {
  return UnmappedByAddress.find(Addresses);
}

bool isUnmappedExposed() {
  return Unmapped.Count &&
         (findUnmappedIn({0, remoteZone().Start}) ||
          findUnmappedIn({remoteZone().End, arch::AddressSpaceSize}));
}

Range boundsOfHeldObjects() {
  Range Bounds = {};
  const Queue *Queues[] = {&Held, &Unmapped};
  for (const Queue *List : Queues)
    for (const LargeObject *Each = List->Oldest; Each; Each = Each->Next)
      Bounds = Bounds.joined(Each->addresses());
  return Bounds;
}

void releaseHeldObjects(bool (*IsReferenced)(Range Addresses)) {
  // The first page is a guard, to which only the end of another mapping points.
  auto IsKept = [&](const LargeObject &Each) {
    return IsReferenced({Each.Mapping + PageSize, Each.addresses().End});
  };
  for (size_t Count = Held.Count; Count; --Count) {
    LargeObject &Each = Held.take();
    (IsKept(Each) ? Held : Waiting).push(Each);
  }
  for (size_t Count = Unmapped.Count; Count; --Count) {
    LargeObject &Each = Unmapped.take();
    if (IsKept(Each)) {
      Unmapped.push(Each);
      continue;
    }
    UnmappedByAddress.remove(Each);
    dropRecord(Each);
  }
  TriedBytes = Held.Bytes;
}

} // namespace backstop::freeguard
