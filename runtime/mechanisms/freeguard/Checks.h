//===- Checks.h - Looking for damage ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_CHECKS_H
#define BACKSTOP_MECHANISMS_FREEGUARD_CHECKS_H

#include "mechanisms/freeguard/Bag.h"

namespace backstop::freeguard {

/// Whether the live object in \p Slot, and the live ones in the
/// DefaultNeighbors slots on each side, have their canaries.
__attribute__((always_inline)) inline bool areCanariesIntact(const Bag &Home,
                                                             uintptr_t Slot,
                                                             const Record *Own,
                                                             size_t Size) {
  const Canary Secret = Home.canary();
  const uintptr_t OwnCanary = Slot + Size;
  Canary Damage = loadCanary(OwnCanary) ^ Secret;
  constexpr intptr_t Reach = DefaultNeighbors;
#pragma GCC unroll 8
  for (intptr_t Distance = -Reach; Distance <= Reach; ++Distance) {
    if (!Distance)
      continue;
    // No branch could predict which are live, so a dead neighbour, which may
    // lie on a guard page, is replaced by the object itself.
    const Record Other = Own[Distance].load();
    uintptr_t Address = Slot + Distance * Home.slotSize() + Other.size();
    Damage |= loadCanary(Other.ifLive(Address, OwnCanary)) ^ Secret;
    // One running value needs fewer registers than five comparisons.
    asm("" : "+r"(Damage));
  }
  return !Damage;
}

/// Reports unless slot \p Index, whose record is \p Known, has its canary.
void checkCanary(const Bag &Home, size_t Index, Record Known);

/// Checks the canaries of as many live neighbours as the options ask for. Only
/// the thread that has the bag's heap may call this, since no other can know
/// that they are not being allocated just now.
void checkNeighbors(const Bag &Home, size_t Index);

/// Reports unless the free slot at \p Slot is all zero.
void checkZeroed(uintptr_t Slot);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_CHECKS_H
