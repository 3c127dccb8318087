//===- Canary.cpp - The bytes on both sides of an object ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Canary.h"
#include "os/Random.h"

namespace backstop::freeguard {

const uint64_t SecretBits = 0x3f3f3f3f3f3f3f3f, FixedBits = 0x8080808080808080;

/// Whether adding \p Difference to any seed changes each byte of its pattern,
/// with or without a carry from the byte below.
static bool changesEveryByte(uint64_t Difference) {
  for (unsigned Shift = 0; Shift < 64; Shift += 8)
    if (((Difference >> Shift) + 1) % 64 < 2)
      return false;
  return true;
}

uint64_t drawCanaryKey(size_t SlotSize) {
  constexpr unsigned Reach = 16;
  for (Random Numbers;;) {
    const uint64_t Key = Numbers.next() | 1;
    const uint64_t Step = seedOf(SlotSize, __builtin_ctzl(SlotSize), Key);
    unsigned Distance = 1;
    while (Distance <= Reach && changesEveryByte(Distance * Step))
      ++Distance;
    if (Distance > Reach)
      return Key;
  }
}

} // namespace backstop::freeguard
