//===- Checks.cpp - Looking for damage ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Checks.h"

using namespace backstop::heap;

namespace backstop::freeguard {

static uintptr_t firstByteOf(uint64_t Damage) {
  return __builtin_ctzl(Damage) / 8;
}

void checkCanary(const Bag &Home, size_t Index, Record Known) {
  const ObjectInfo Object = Known.describe(Home.slot(Index));
  const uintptr_t End = Object.Start + Object.Size;
  if (Canary Damage = loadCanary(End) ^ Home.canary())
    reportOverflow(End + firstByteOf(Damage), Object);
}

void checkNeighbors(const Bag &Home, size_t Index) {
  const size_t Reach = Parameters->Neighbors;
  const size_t End = min(Index + Reach + 1, Home.slotCount());
  for (size_t I = Index - min(Index, Reach); I < End; ++I)
    if (Record Other = Home.records()[I].load(); Other.isLive())
      checkCanary(Home, I, Other);
}

void checkZeroed(uintptr_t Slot) {
  const auto &Home = *static_cast<const Bag *>(findExtent(Slot));
  const auto *Words = reinterpret_cast<const uint64_t *>(Slot);
  const size_t Count = Home.slotSize() / sizeof(*Words);
  uint64_t All = 0;
  for (size_t I = 0; I < Count; ++I)
    All |= Words[I];
  if (!All)
    return;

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
