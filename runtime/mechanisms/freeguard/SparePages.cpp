//===- SparePages.cpp - The memory of freed large objects -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/SparePages.h"
#include "mechanisms/freeguard/Arena.h"
#include "mechanisms/freeguard/Quarantine.h"
#include "mechanisms/freeguard/Zeroing.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

constexpr size_t MaxSpares = 8;
/// Moving a mapping costs about as much as faulting this many bytes in.
constexpr size_t MinUsed = 12 * PageSize;

/// ArenaMutex guards these. The oldest spare comes first.
static Range Spares[MaxSpares];
static size_t SpareCount, Debt, LongestFreed, SparseLength, SparseCount;

static bool hasSpares() {
  return __atomic_load_n(&SpareCount, __ATOMIC_RELAXED);
}

static Range remove(size_t Index) {
  const Range Removed = Spares[Index];
  for (--SpareCount; Index < SpareCount; ++Index)
    Spares[Index] = Spares[Index + 1];
  return Removed;
}

/// Needs ArenaMutex.
static bool hasRoomFor(size_t Length) {
  for (size_t I = 0; I < SpareCount; ++I)
    Length += Spares[I].size();
  return SpareCount < MaxSpares && Length <= Parameters->MaxAllowance;
}

static bool isWorthKeeping(const LargeObject &Object) {
  if (!Object.IsReusable || Object.Info.Size < MinUsed + PageSize)
    return false;
  {
    ScopedLock Lock(ArenaMutex);
    // A spare stays accessible, at addresses of the kernel's choice.
    if (isUnmappedExposed())
      return false;
    // The first object of its size may well be the last.
    const bool IsUsual = Object.Length <= LongestFreed + LongestFreed / 8;
    LongestFreed = max(LongestFreed, Object.Length);
    // Looking at an untouched page costs a fault, so that is seldom repeated.
    if (!IsUsual || !hasRoomFor(Object.Length) ||
        (Object.Length == SparseLength && ++SparseCount % 16))
      return false;
  }
  const uintptr_t Page = Object.firstPage() + MinUsed;
  const bool IsUsed = isReadable(Page) && !isZeroPage(Page);
  __atomic_store_n(&SparseLength, IsUsed ? 0 : Object.Length, __ATOMIC_RELAXED);
  return IsUsed && !~addressSpaceLimit();
}

void keepPagesOf(LargeObject &Object) {
  if (!isWorthKeeping(Object) || !Object.unguard())
    return;
  const uintptr_t Start = os::moveContents(Object.Mapping, Object.Length);
  if (failed(Start))
    return;

  // An object is mostly used from its start, so the pages go from the first
  // empty one on.
  const uintptr_t End = Start + (Object.endPage() - Object.Mapping);
  uintptr_t Used = Start + PageSize + MinUsed;
  while (Used < End && !isZeroPage(Used))
    Used += PageSize;
  if (Used == End || releasePages(Used, End - Used)) {
    wipe(Start + PageSize, Used - Start - PageSize);
    ScopedLock Lock(ArenaMutex);
    if (hasRoomFor(Object.Length)) {
      Spares[SpareCount++] = {Start, Start + Object.Length};
      Debt = 0;
      return;
    }
  }
  unmapPages(Start, Object.Length);
}

/// Removes the spare that is nearest to \p Length, unless that would waste most
/// of it.
static Range takeNearest(size_t Length) {
  ScopedLock Lock(ArenaMutex);
  auto Distance = [&](size_t I) {
    return max(Spares[I].size(), Length) - min(Spares[I].size(), Length);
  };
  size_t Best = 0;
  for (size_t I = 1; I < SpareCount; ++I)
    if (Distance(I) <= Distance(Best))
      Best = I;
  return SpareCount && Distance(Best) <= Length && !isUnmappedExposed()
             ? remove(Best)
             : Range();
}

Range takeSparePages(size_t Length) {
  const Range Found = hasSpares() ? takeNearest(Length) : Range();
  if (Found.empty() ||
      (Found.size() >= Length && Found.size() <= Length + Length / 8))
    return Found;
  const long Start =
      os::resize(Found.Start, Found.size(), Length, /*MayMove=*/true);
  if (!failed(Start))
    return {uintptr_t(Start), Start + Length};
  unmapPages(Found.Start, Found.size());
  return {};
}

/// Adds \p Size to the debt, and pays some of that from the start of the oldest
/// spare, where its pages are. Returns whether it has.
static bool payDebt(size_t Size) {
  Range Paid;
  {
    ScopedLock Lock(ArenaMutex);
    Debt = SpareCount ? Debt + Size : 0;
    if (Debt < 2 * Granule)
      return false;
    if (Debt + 2 * Granule > Spares[0].size()) {
      Paid = remove(0);
    } else {
      Paid = {Spares[0].Start, alignDown(Spares[0].Start + Debt, PageSize)};
      Spares[0].Start = Paid.End;
    }
    Debt -= min(Debt, Paid.size());
  }
  unmapPages(Paid.Start, Paid.size());
  return true;
}

void tradeSparePages(size_t Size) {
  for (; hasSpares() && payDebt(Size); Size = 0)
    continue;
}

bool dropSparePages() {
  const bool HadSpares = hasSpares();
  tradeSparePages(arch::AddressSpaceSize);
  return HadSpares;
}

} // namespace backstop::freeguard
