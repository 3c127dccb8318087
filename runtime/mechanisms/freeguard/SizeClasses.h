//===- SizeClasses.h - The sizes of slots -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The usual classes are 16 bytes apart up to 256, and then eight to each
// doubling, so a slot wastes at most a ninth. A fine class lies between each
// two of those, for when addresses are short. The class of a multiple of a
// power of two is such a multiple too, which is how over-aligned objects find
// their slots.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_SIZECLASSES_H
#define BACKSTOP_MECHANISMS_FREEGUARD_SIZECLASSES_H

#include "base/Base.h"

namespace backstop::freeguard {

/// \p Size is not zero.
constexpr unsigned classOf(size_t Size) {
  unsigned Step = 59 - __builtin_clzl((Size - 1) | 256);
  return (Step - 4) * 16 + ((Size - 1) >> Step);
}

constexpr size_t sizeOfClass(unsigned Class) {
  if (Class < 16)
    return (Class + 1) * 16;
  return size_t(Class % 16 + 17) << (Class / 16 + 3);
}

/// Returns the usual class that holds the objects of \p Class.
constexpr unsigned usualClass(unsigned Class) {
  return Class < 16 ? Class : Class | 1;
}

/// Rounds \p Class up to a power of two, unless it is one of the smallest.
constexpr unsigned coarseClass(unsigned Class) {
  return Class < 8 ? Class : Class | 15;
}

static_assert(classOf(1) == 0 && classOf(16) == 0 && classOf(17) == 1);
static_assert(sizeOfClass(classOf(241)) == 256);
static_assert(sizeOfClass(classOf(257)) == 272);
static_assert(sizeOfClass(usualClass(classOf(257))) == 288);
static_assert(sizeOfClass(coarseClass(classOf(129))) == 256);
static_assert(sizeOfClass(coarseClass(classOf(257))) == 512);
static_assert(sizeOfClass(classOf(1 << 20)) == 1 << 20);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_SIZECLASSES_H
