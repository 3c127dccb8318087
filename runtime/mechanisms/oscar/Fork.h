//===- Fork.h - Giving a child a heap of its own ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Aliases need shared memory, which a fork would not separate. So no child
// inherits them. One that comes from fork() inherits the slabs alone, copies
// them while its parent waits, and maps its views again. Any other child has no
// small objects.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_FORK_H
#define BACKSTOP_MECHANISMS_OSCAR_FORK_H

#include "mechanisms/oscar/Config.h"

namespace backstop::oscar {

inline bool ownsHeap() {
  return !Parameters->OwnsHeap || *Parameters->OwnsHeap;
}

/// For a child that does not. Stops it if it has not come from fork().
void takeOverHeap();

/// Whether some thread is between the allocator's fork handlers. A child may
/// then have been made already, and have yet to copy the slabs: their memory
/// must be neither reused nor given back. Needs a heap's lock.
bool isForkUnderWay();

inline void requireOwnHeap() {
  if (__builtin_expect(!ownsHeap(), false))
    takeOverHeap();
}

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_FORK_H
