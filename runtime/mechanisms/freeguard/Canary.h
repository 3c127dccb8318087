//===- Canary.h - The bytes on both sides of an object ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each slot has a secret pattern of eight bytes, which repeats along the slot.
// The canary is the part of it that follows the object. The front canary of the
// next slot is the part in the last eight bytes, which no object takes. The two
// may overlap, and then agree.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_CANARY_H
#define BACKSTOP_MECHANISMS_FREEGUARD_CANARY_H

#include "arch/x86_64/CPU.h"

namespace backstop::freeguard {

using Canary = uint64_t;

// As operands in memory these take no register, which the quick paths lack.
// NOLINTBEGIN(bugprone-dynamic-static-initializers): these are declarations.
extern const uint64_t SecretBits __attribute__((visibility("hidden")));
extern const uint64_t FixedBits __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-dynamic-static-initializers)

/// Returns the pattern that \p Seed stands for. Its bytes are ones that a stray
/// write is unlikely to store: no terminator, no ASCII and no part of a small
/// negative number.
inline Canary patternOf(uint64_t Seed) {
  return (Seed & SecretBits) | FixedBits;
}

/// Returns the eight bytes at \p Offset in a slot whose seed is \p Seed.
inline Canary canaryAt(uint64_t Seed, size_t Offset) {
  return arch::rotateRight(patternOf(Seed), 8 * Offset);
}

/// Gives each slot of a class a seed of its own, so that one object's canary is
/// of no use to another. \p Shift counts the trailing zeros of the slots' size.
inline uint64_t seedOf(uintptr_t Slot, unsigned Shift, uint64_t Key) {
  return (Slot >> Shift) * Key;
}

/// Returns a secret key with which the patterns of nearby slots of \p SlotSize
/// differ in every byte.
uint64_t drawCanaryKey(size_t SlotSize);

inline Canary loadCanary(uintptr_t Address) {
  Canary Value;
  __builtin_memcpy(&Value, reinterpret_cast<void *>(Address), sizeof(Value));
  return Value;
}

inline void storeCanary(uintptr_t Address, Canary Value) {
  __builtin_memcpy(reinterpret_cast<void *>(Address), &Value, sizeof(Value));
}

/// These return the offset of a byte in which two canaries differ.
inline size_t firstByteOf(Canary Damage) { return __builtin_ctzl(Damage) / 8; }
inline size_t lastByteOf(Canary Damage) {
  return 7 - __builtin_clzl(Damage) / 8;
}

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_CANARY_H
