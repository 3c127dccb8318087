//===- Large.h - Objects with a mapping of their own ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A large object ends as near to a guard page as its alignment allows, and
// another guard lies before its first page. When it is freed its memory goes
// back at once, and its addresses stay inaccessible in a quarantine.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_LARGE_H
#define BACKSTOP_MECHANISMS_FREEGUARD_LARGE_H

#include "mechanisms/freeguard/Arena.h"
#include "services/heap/Misuse.h"

namespace backstop::freeguard {

struct LargeObject;

/// Returns a zeroed object, or null.
void *allocateLarge(size_t Size, size_t Alignment, heap::Family From);

/// Returns the large object, live or in quarantine, that starts at \p Address.
LargeObject *findLarge(uintptr_t Address);

/// Returns the live large object that contains \p Address, if any. This is
/// slow.
heap::ObjectInfo largeObjectAround(uintptr_t Address);

bool isLive(const LargeObject &Object);
heap::ObjectInfo describe(const LargeObject &Object);

/// Reports unless \p Object is fit to be freed in this way.
void checkLarge(const LargeObject &Object, heap::Family From, size_t Size);

/// This and resizeLarge() take an object that has passed checkLarge().
void freeLarge(LargeObject &Object);
/// Changes the size without copying, or else returns null.
void *resizeLarge(LargeObject &Object, size_t Size);

/// Shortens the quarantine to its share of \p Limit bytes of addresses.
void fitQuarantineInto(size_t Limit);

/// Unmaps the oldest objects in quarantine, until that has freed \p Size bytes
/// of addresses or none is left. Returns whether it has freed any.
bool shortenQuarantine(size_t Size);

/// Counts the live large objects.
size_t countLargeObjects();

void addUsageOfLarge(heap::Usage &Total);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_LARGE_H
