//===- Reserve.h - Mapping a planned mirror ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns a Layout into mappings that cost no memory until they are written, stay
// out of core dumps, and replace nothing.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_RESERVE_H
#define BACKSTOP_SHADOWSTACK_RESERVE_H

#include "shadowstack/Layout.h"

namespace backstop {

struct MapResult {
  enum Step {
    Done,
    Reserving,  ///< Taking the addresses failed.
    Committing, ///< Making them writable failed.
  } FailedStep;
  long Error; ///< As from sys().
};

/// Maps all of \p Plan, or else nothing.
MapResult mapLayout(const Layout &Plan);

/// Maps anonymous memory wherever the kernel likes. Returns as sys() does.
long mapAnywhere(size_t Size, int Protection, int Flags = 0);

/// Whether a page that holds nothing is locked.
bool isLocked(uintptr_t EmptyPage);

} // namespace backstop

#endif // BACKSTOP_SHADOWSTACK_RESERVE_H
