//===- SizeClasses.h - The sizes of slots -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Classes are 16 bytes apart up to 256, and then eight to each doubling, so a
// slot wastes at most a ninth. The class of a multiple of a power of two is
// such a multiple too, which is how over-aligned objects find their slots.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_SIZECLASSES_H
#define BACKSTOP_MECHANISMS_FREEGUARD_SIZECLASSES_H

#include "base/Base.h"

namespace backstop::freeguard {

/// \p Size is not zero.
constexpr unsigned classOf(size_t Size) {
  unsigned Step = 60 - __builtin_clzl((Size - 1) | 128);
  return (Step - 4) * 8 + ((Size - 1) >> Step);
}

constexpr size_t sizeOfClass(unsigned Class) {
  if (Class < 8)
    return (Class + 1) * 16;
  return size_t(Class % 8 + 9) << (Class / 8 + 3);
}

static_assert(classOf(1) == 0 && classOf(16) == 0 && classOf(17) == 1);
static_assert(sizeOfClass(classOf(241)) == 256);
static_assert(sizeOfClass(classOf(257)) == 288);
static_assert(sizeOfClass(classOf(1 << 20)) == 1 << 20);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_SIZECLASSES_H
