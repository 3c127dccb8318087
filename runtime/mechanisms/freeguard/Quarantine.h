//===- Quarantine.h - The addresses of freed large objects ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A freed large object keeps its addresses, inaccessible, until enough others
// have followed it. If the heap is swept, it is first held until a scan has
// found no pointer to it. A limit may leave no room for its mapping until then,
// and new objects then keep off its addresses (RemoteZone.h).
//
// Most of what a new mapping costs goes to its page tables. So a mapping that
// has served its time may stay a little longer, for a new object to take.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_QUARANTINE_H
#define BACKSTOP_MECHANISMS_FREEGUARD_QUARANTINE_H

#include "base/Range.h"
#include "mechanisms/freeguard/LargeObject.h"

namespace backstop::freeguard {

/// Gives back the memory of \p Object, which has been freed, and keeps its
/// addresses.
void quarantine(LargeObject &Object);

/// Does the same for an object whose mapping is inaccessible and empty already.
void quarantineEmpty(LargeObject &Object);

/// Returns an object that has served its time and whose mapping suits one of
/// \p Length bytes, or null.
LargeObject *takeFromQuarantine(size_t Length);

/// Shortens the quarantine to its share of \p Limit bytes of addresses.
void fitQuarantineInto(size_t Limit);

/// Unmaps the oldest objects in quarantine, until that has freed \p Size bytes
/// of addresses or none is left. Returns whether it has freed any.
bool shortenQuarantine(size_t Size);

/// Whether the held objects take more than the quarantine's share of a limit,
/// and a sweep has not just tried to release them.
bool areHeldObjectsInTheWay();

/// Unmaps held objects until they take half of that share of \p Limit. Returns
/// whether it has unmapped any.
bool unmapHeldObjects(size_t Limit);

// These need ArenaMutex.

/// Holds an object whose mapping has gone.
void holdUnmapped(LargeObject &Object);
/// Returns such an object that overlaps \p Addresses, or null.
const LargeObject *findUnmappedIn(Range Addresses);
/// Whether such an object lies outside the remote zone, where the kernel may
/// put any mapping.
bool isUnmappedExposed();

/// Returns a range that holds every held object.
Range boundsOfHeldObjects();
/// Ends the hold on the objects for which \p IsReferenced is false.
void releaseHeldObjects(bool (*IsReferenced)(Range Addresses));

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_QUARANTINE_H
