//===- Checks.cpp - Looking for damage ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Checks.h"
#include "mechanisms/freeguard/Zeroing.h"

using namespace backstop::heap;

namespace backstop::freeguard {

/// Returns the bits in which the canary after \p Object is wrong.
static Canary damageAfter(const Bag &Home, ObjectInfo Object) {
  return loadCanary(Object.Start + Object.Size) ^
         canaryAt(Home.seedOf(Object.Start), Object.Size);
}

/// Reports a write before the object in slot \p Index, if there has been one.
static void checkFrontCanary(const Bag &Home, size_t Index, Record Known) {
  const uintptr_t Front = Home.slot(Index) - sizeof(Canary);
  const Canary Damage =
      loadCanary(Front) ^ patternOf(Home.seedOf(Home.slot(Index - 1)));
  if (!Damage)
    return;
  // An overflow of the object before changes the first byte after that.
  if (const Record Other = Home.records()[Index - 1].load(); Other.isLive())
    if (const ObjectInfo Before = Other.describe(Home.slot(Index - 1));
        uint8_t(damageAfter(Home, Before)))
      reportOverflow(Before.Start + Before.Size, Before);
  reportOverflow(Front + lastByteOf(Damage), Known.describe(Home.slot(Index)));
}

static void checkCanary(const Bag &Home, size_t Index, Record Known) {
  const ObjectInfo Object = Known.describe(Home.slot(Index));
  const Canary Damage = damageAfter(Home, Object);
  if (!Damage)
    return;
  // A write just before the next object may have reached this canary's end.
  if (const Record Next = Home.records()[Index + 1].load();
      !uint8_t(Damage) && Next.isLive() &&
      Object.Size + lastByteOf(Damage) + 1 == Home.slotSize())
    checkFrontCanary(Home, Index + 1, Next);
  reportOverflow(Object.Start + Object.Size + firstByteOf(Damage), Object);
}

void checkCanaries(const Bag &Home, size_t Index, Record Known) {
  if (!Home.isAccessible())
    return;
  checkCanary(Home, Index, Known);
  checkFrontCanary(Home, Index, Known);
}

void checkNeighbors(const Bag &Home, size_t Index) {
  if (!Home.isAccessible())
    return;
  const size_t Reach = Parameters->Neighbors;
  const size_t End = min(Index + Reach + 1, Home.slotCount());
  for (size_t I = Index - min(Index, Reach); I < End; ++I)
    if (Record Other = Home.records()[I].load(); Other.isLive())
      checkCanary(Home, I, Other);
}

void checkZeroed(uintptr_t Slot) {
  const auto &Home = *static_cast<const Bag *>(findExtent(Slot));
  const size_t Size = Home.slotSize() - sizeof(Canary);
  if (!Home.isAccessible() || isZero(Slot, Size))
    return;

  const auto *Words = reinterpret_cast<const uint64_t *>(Slot);
  const size_t Count = Size / sizeof(*Words);
  size_t First = 0;
  while (First + 1 < Count && !Words[First])
    ++First;
  const uintptr_t Address =
      uintptr_t(Words + First) + firstByteOf(Words[First] | uint64_t(1) << 63);
  const size_t Index = Home.indexOf(Slot);
  // A long overflow also lands here, and the damaged canary gives a better
  // report.
  checkNeighbors(Home, Index);
  const Record Known = Home.records()[Index].load();
  if (Known.wasUsed())
    reportWriteAfterFree(Address, Known.describe(Slot));
  reportStrayWrite(Address);
}

} // namespace backstop::freeguard
