//===- Room.h - Giving back addresses -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The quarantine and the empty bags keep addresses only so that stale pointers
// are caught. They yield when addresses are short. What is held for a sweep
// yields its mapping last, and never its addresses.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_ROOM_H
#define BACKSTOP_MECHANISMS_FREEGUARD_ROOM_H

#include "base/Base.h"

namespace backstop::freeguard {

/// Unmaps something after a request for \p Size bytes has been refused, which
/// \p Attempt earlier ones have been too. Returns whether it is worth trying
/// again.
bool makeRoom(size_t Size, unsigned Attempt);

/// Does the same for a mapping of the program's own, if a limit may have
/// refused that.
bool makeRoomForProgram(size_t Size, unsigned Attempt);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_ROOM_H
