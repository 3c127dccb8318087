//===- Sweep.h - Finding unreferenced objects -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sweep stops the other threads, and scans all memory that may hold a
// pointer. Freed objects are zero, so one pass is enough: none can keep another
// alive.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_SWEEP_H
#define BACKSTOP_MECHANISMS_FREEGUARD_SWEEP_H

#include "base/Base.h"

namespace backstop::freeguard {

struct SweepResult {
  /// This is null, or says why the process could not be scanned.
  const char *Failure;
  /// This is about as many bytes as could have been read in the same time.
  size_t Work;
};

/// Releases the held objects to which nothing points, unless \p IsWanted says
/// that another thread has just done so. It waits \p Patience nanoseconds for a
/// thread that does not stop. No lock may be held.
SweepResult sweep(bool (*IsWanted)(), uint64_t Patience);

/// Gives back the memory of held objects, but not their addresses. If
/// \p Abandons, some of those are never used again, which saves their records.
/// No lock may be held.
void releaseHeldPages(bool Abandons);

/// Unmaps for good the bags that have held slots and no live object. Returns
/// whether there were any.
bool abandonHeldBags();

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_SWEEP_H
