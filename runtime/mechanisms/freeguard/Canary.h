//===- Canary.h - The secret after each object ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_CANARY_H
#define BACKSTOP_MECHANISMS_FREEGUARD_CANARY_H

#include "os/Random.h"

namespace backstop::freeguard {

using Canary = uint64_t;

/// Each canary has a seed of its own, so that one does not give away another.
/// Its first byte is one that a stray write is unlikely to store: not a
/// terminator, not ASCII and not part of a small negative number.
inline Canary drawCanary() {
  uint64_t Bits = Random().next();
  return Bits << 8 | (0x80 + (Bits >> 56) % 0x78);
}

inline Canary loadCanary(uintptr_t Address) {
  Canary Value;
  __builtin_memcpy(&Value, reinterpret_cast<void *>(Address), sizeof(Value));
  return Value;
}

inline void storeCanary(uintptr_t Address, Canary Value) {
  __builtin_memcpy(reinterpret_cast<void *>(Address), &Value, sizeof(Value));
}

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_CANARY_H
