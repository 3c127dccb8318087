//===- RemoteZone.h - Large objects under a limit ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A limit on address space counts the mappings of held objects, and a correct
// program may keep a dangling pointer for ever. So such an object may have to
// be unmapped. The kernel would give its addresses to the very next mapping,
// unless they lie far from the libraries. So under a limit, a heap that is
// swept moves its large objects there.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_REMOTEZONE_H
#define BACKSTOP_MECHANISMS_FREEGUARD_REMOTEZONE_H

#include "mechanisms/freeguard/LargeObject.h"

namespace backstop::freeguard {

// All of these need ArenaMutex.

/// Whether large objects belong in the zone.
bool isRemoteZoneInUse();

/// Whether a new mapping has to move, because it belongs in the zone or covers
/// a held object.
bool isMisplaced(Range Mapping);

/// Moves \p Mapping to free addresses in the zone, where it gets \p Length
/// bytes. Returns the new address, or an error.
long moveToRemoteZone(Range Mapping, size_t Length);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_REMOTEZONE_H
