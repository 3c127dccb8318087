//===- Config.h - FreeGuard's parameters ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_CONFIG_H
#define BACKSTOP_MECHANISMS_FREEGUARD_CONFIG_H

#include "core/Sealed.h"
#include "mechanisms/freeguard/SizeClasses.h"

namespace backstop::freeguard {

/// The map of extents has an entry for each granule. So no two bags, and no two
/// starts of large objects, share one.
constexpr size_t Granule = 64 << 10;
constexpr size_t MaxSlotSize = 1 << 20;
constexpr unsigned ClassCount = classOf(MaxSlotSize) + 1;
/// Objects of no bytes have a class of their own, whose slots are inaccessible.
constexpr unsigned EmptyClass = ClassCount;
constexpr size_t EmptySlotSize = 64;
constexpr size_t slotSizeOf(unsigned Class) {
  return Class == EmptyClass ? EmptySlotSize : sizeOfClass(Class);
}
constexpr size_t MaxQuarantine = 4096;
constexpr unsigned DefaultNeighbors = 2;

/// Holds the run-time options, checked and in the form in which they are used.
struct Config {
  bool IsReady;
  bool Destroys, ChecksFreed, Sweeps;
  unsigned Lanes, GuardPercent, Neighbors, SweepPercent;
  /// An allocation passes over the free list if 32 random bits are below this.
  uint64_t BumpThreshold;
  /// Objects of this size or more are large.
  size_t LargeSize;
  size_t BagSize, Quarantine, MaxAllowance;

  bool freesQuickly() const { return Neighbors == DefaultNeighbors; }
};

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Sealed<Config> Parameters __attribute__((visibility("hidden")));

/// Fills in Parameters, once. A call from __backstop_default_options() leaves
/// them zero, which makes every object large.
void configure();

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_CONFIG_H
