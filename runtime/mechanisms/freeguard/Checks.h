//===- Checks.h - Looking for damage ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_CHECKS_H
#define BACKSTOP_MECHANISMS_FREEGUARD_CHECKS_H

#include "mechanisms/freeguard/Bag.h"

namespace backstop::freeguard {

/// Whether the live object in \p Slot has both of its canaries, and the live
/// ones in the DefaultNeighbors slots on each side have those at their ends.
__attribute__((always_inline)) inline bool areCanariesIntact(const Bag &Home,
                                                             uintptr_t Slot,
                                                             const Record *Own,
                                                             size_t Size) {
  uint64_t Seed = Home.seedOf(Slot);
  Canary Damage = loadCanary(Slot + Size) ^ canaryAt(Seed, Size);
  Damage |=
      loadCanary(Slot - sizeof(Canary)) ^ patternOf(Seed - Home.seedStep());
  constexpr intptr_t Reach = DefaultNeighbors;
  Seed -= Reach * Home.seedStep();
  Slot -= Reach * Home.slotSize();
#pragma GCC unroll 8
  for (intptr_t Distance = -Reach; Distance <= Reach; ++Distance) {
    // Running values need the fewest registers, but a compiler would work them
    // all out ahead.
    asm("" : "+r"(Damage), "+r"(Seed), "+r"(Slot)::"memory");
    // No branch could predict which are live, so in place of a dead neighbour,
    // which may lie on a guard page, a word of the bag's is compared with
    // itself.
    if (Distance)
      Damage |= Own[Distance].load().findDamage(Slot, Seed, Home.QuickOwner);
    Seed += Home.seedStep();
    Slot += Home.slotSize();
  }
  return !Damage;
}

/// Reports unless slot \p Index, whose record is \p Known, has its canaries.
void checkCanaries(const Bag &Home, size_t Index, Record Known);

/// Checks the canaries of as many live neighbours as the options ask for. Only
/// the thread that has the bag's heap may call this, since no other can know
/// that they are not being allocated just now.
void checkNeighbors(const Bag &Home, size_t Index);

/// Reports unless the free slot at \p Slot is all zero.
void checkZeroed(uintptr_t Slot);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_CHECKS_H
