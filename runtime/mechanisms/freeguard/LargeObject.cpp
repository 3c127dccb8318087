//===- LargeObject.cpp - The record of a large object ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/LargeObject.h"
#include "mechanisms/freeguard/Arena.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

/// Both lists change under ArenaMutex.
static LargeObject *Spare, *All;

static bool protect(uintptr_t Start, uintptr_t End, bool IsAccessible) {
  return !failed(os::protect(
      Start, End - Start, IsAccessible ? PROT_READ | PROT_WRITE : PROT_NONE));
}

void LargeObject::guard() {
  if (affordPair()) {
    Guards = Guard::Pair;
    if ((protect(Mapping, firstPage(), false) &&
         protect(endPage(), Mapping + Length, false)) ||
        !unguard())
      return;
  }
  Guards = installMarkerPair(firstPage() - PageSize, endPage());
}

bool LargeObject::unguard() {
  if (Guards == Guard::Pair && !protect(Mapping, Mapping + Length, true))
    return false;
  if (Guards == Guard::Marker &&
      !(removeMarkers(endPage(), PageSize) &&
        removeMarkers(firstPage() - PageSize, PageSize)))
    return false;
  forgetGuard(Guards);
  Guards = Guard::None;
  return true;
}

bool LargeObject::open() {
  if (affordPair()) {
    Guards = Guard::Pair;
    if (protect(firstPage(), endPage(), true))
      return true;
    forgetGuard(Guard::Pair);
    Guards = Guard::None;
  }
  if (!protect(Mapping, Mapping + Length, true))
    return false;
  guard();
  return true;
}

LargeObject *newRecord() {
  ScopedLock Lock(ArenaMutex);
  if (LargeObject *Old = Spare) {
    Spare = Old->Next;
    return Old;
  }
  auto *New = static_cast<LargeObject *>(cutMetadata(sizeof(LargeObject)));
  if (!New)
    return nullptr;
  New->QuickOwner = LargeOwner;
  New->NextOfAll = All;
  __atomic_store_n(&All, New, __ATOMIC_RELEASE);
  return New;
}

void dropRecord(LargeObject &Object) {
  ScopedLock Lock(ArenaMutex);
  if (findExtent(Object.Info.Start) == &Object)
    setExtent(Object.Info.Start, 1, nullptr);
  Object.IsLive = Object.IsUnmapped = false;
  Object.Mapping = Object.Length = 0;
  Object.Next = Spare;
  Spare = &Object;
}

void discard(LargeObject &Object) {
  const uintptr_t Mapping = Object.Mapping;
  const size_t Length = Object.Length;
  dropRecord(Object);
  if (Mapping)
    unmapPages(Mapping, Length);
}

const LargeObject *largeAround(uintptr_t Address) {
  for (const LargeObject *Each = __atomic_load_n(&All, __ATOMIC_ACQUIRE); Each;
       Each = Each->NextOfAll)
    if (Each->Mapping && Address - Each->Mapping < Each->Length)
      return Each;
  return nullptr;
}

} // namespace backstop::freeguard
