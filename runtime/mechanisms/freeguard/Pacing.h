//===- Pacing.h - When to sweep ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sweep is due once a share of what the last one has read has been freed, so
// its cost for each free does not depend on the size of the heap. It then waits
// until the heap grows, since a program that only frees has no use for it,
// unless it is near a limit on address space.
//
// If sweeps fail, or come too seldom, the pages of held objects are given back
// in between.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_PACING_H
#define BACKSTOP_MECHANISMS_FREEGUARD_PACING_H

#include "base/Base.h"

namespace backstop::freeguard {

// These are only for a heap that is swept, and do nothing while a lock is held.

/// Whether sweepIfDue() may do anything.
bool isSweepOrReleaseDue();

/// Call this when the heap is about to take more memory.
void sweepIfDue();

/// Call this after a free.
void releaseHeldPagesIfDue();

/// Returns whether the sweep has worked.
bool sweepNow();

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_PACING_H
