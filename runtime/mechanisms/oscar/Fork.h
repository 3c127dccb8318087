//===- Fork.h - Giving a child a heap of its own ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Aliases need shared memory, which a fork would not separate, so no child
// inherits them or the slabs. Instead the parent copies the slabs just before
// the fork, and the child puts the copies in their place and maps its views
// again. A child for which no copies were made has no small objects.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FORK_H
#define BACKSTOP_MECHANISMS_OSCAR_FORK_H

#include "mechanisms/oscar/Ownership.h"

namespace backstop::oscar {

/// Stops the other threads and copies the slabs. All signals must be blocked,
/// and no other thread may change the heap until the fork has ended.
void beginFork();

/// Does the same for a signal handler, which cannot wait for the heap's locks.
/// If the threads cannot be stopped, no fork begins.
void beginUnlockedFork();

/// Returns whether the calling thread is between beginFork() and its end.
bool isForking();

/// In the parent, undoes beginFork(). All signals must be blocked.
void endFork();

/// In a child for which ownsHeap() is false, takes over the copies and maps the
/// views again. Stops the child unless beginFork() prepared for it.
void takeOverHeap();

/// In the child, ends the fork. All signals must be blocked.
void endForkInChild();

inline void requireOwnHeap() {
  if (__builtin_expect(!ownsHeap(), false))
    takeOverHeap();
}

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FORK_H
