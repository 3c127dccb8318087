//===- HeldBytes.h - The count that paces sweeping --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_HELDBYTES_H
#define BACKSTOP_MECHANISMS_FREEGUARD_HELDBYTES_H

#include "base/Base.h"

namespace backstop::freeguard {

/// Counts the bytes that have ever been held for a sweep.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
alignas(64) inline size_t HeldBytes;

inline size_t heldBytes() {
  return __atomic_load_n(&HeldBytes, __ATOMIC_RELAXED);
}

inline void countHeldBytes(size_t Size) {
  __atomic_fetch_add(&HeldBytes, Size, __ATOMIC_RELAXED);
}

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_HELDBYTES_H
