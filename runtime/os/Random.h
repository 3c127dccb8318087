//===- Random.h - Random numbers for secrets --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A Random draws one seed from the kernel and derives its outputs from that.
// Whoever sees one whole output can work out the others, so secrets that must
// be independent each need a Random of their own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_RANDOM_H
#define BACKSTOP_OS_RANDOM_H

#include "os/Error.h"

namespace backstop {
namespace os {
/// Fills \p Buffer from the kernel's generator and returns the count. Early in
/// boot the generator is not ready, and this fails unless \p MayBlock.
BACKSTOP_INLINE long getRandom(void *Buffer, size_t Size, bool MayBlock);
} // namespace os

class Random {
public:
  Random() = default;
  /// Starts from \p Seed, which must not be zero, and so needs no libc.
  explicit Random(uint64_t Seed) : Seed(Seed) {}

  uint64_t next();

private:
  uint64_t Seed = 0;
};

} // namespace backstop

#include "os/linux/Random.inc"

#endif // BACKSTOP_OS_RANDOM_H
