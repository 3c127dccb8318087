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

#ifndef BACKSTOP_SERVICES_MIRROR_RESERVE_H
#define BACKSTOP_SERVICES_MIRROR_RESERVE_H

#include "os/Maps.h"
#include "services/mirror/Layout.h"

namespace backstop {

struct MapResult {
  enum Step {
    Done,
    Reserving,  ///< Taking the addresses failed.
    Committing, ///< Making them writable failed.
  } FailedStep;
  long Error; ///< Zero or a negated error number.
};

/// Maps all of \p Plan, or else nothing.
MapResult mapLayout(const Layout &Plan);

/// Maps anonymous memory wherever the kernel likes. Fails as os/Error.h says.
long mapAnywhere(size_t Size, int Protection, int Flags = 0);

/// Whether the unnamed mapping \p Entry holds slots of the mirror at \p Origin,
/// or is one of a whole mirror's gaps.
bool isPartOfMirror(const Mapping &Entry, uintptr_t Origin);

/// Keeps a later mlockall(MCL_CURRENT) from filling the mapping that starts at
/// \p Page: it gives up at the first page that it cannot fault in.
void deterLocking(uintptr_t Page);

/// Whether a page that holds nothing is locked.
bool isLocked(uintptr_t EmptyPage);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_RESERVE_H
