//===- Fork.h - Giving a child a heap of its own ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Aliases need shared memory, which a fork would not separate, so no child
// inherits them. A child of fork() inherits only the slabs. It copies them
// while its parent waits, and maps its views again. Any other child has no
// small objects.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FORK_H
#define BACKSTOP_MECHANISMS_OSCAR_FORK_H

#include "mechanisms/oscar/Ownership.h"

namespace backstop::oscar {

/// Makes the slabs inheritable, just before the fork. Every lock must be held
/// from here until endFork().
void beginFork();

/// In the parent, waits until the child, if there is one, has made its copy.
void awaitChildCopy(bool HasChild);

/// In a child for which ownsHeap() is false, copies the slabs and maps the
/// views again. Stops the child unless beginFork() prepared for it.
void takeOverHeap();

/// Runs in both processes, once the child has its copy.
void endFork();

inline void requireOwnHeap() {
  if (__builtin_expect(!ownsHeap(), false))
    takeOverHeap();
}

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FORK_H
