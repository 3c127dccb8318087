//===- Shrink.h - Give back what no stack uses ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An executable's mirror is whole, until the program needs the addresses.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SHRINK_H
#define BACKSTOP_SERVICES_MIRROR_SHRINK_H

#include "base/Base.h"
#include "core/Shared.h"

namespace backstop {

/// Makes the mirror sparse, if it is whole.
void shrinkMirror();

/// Does that if the mirror is in the way of \p Size bytes at \p Start. Returns
/// false if slots remain there.
bool makeRoomFor(uintptr_t Start, size_t Size)
    BACKSTOP_SHARED(mirror_make_room_for);

/// Called when the kernel has refused the program memory. Returns true if the
/// cause was a limit that was set behind the runtime's back, and the mirror has
/// now made way.
bool adaptToUnseenLimit() BACKSTOP_SHARED(mirror_adapt_to_unseen_limit);

/// Called once the program has set a limit on its address space.
void noteAddressLimit(size_t Limit);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SHRINK_H
