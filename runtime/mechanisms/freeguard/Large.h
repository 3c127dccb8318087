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

/// The memory is zeroed. Returns null on failure.
void *allocateLarge(size_t Size, size_t Alignment, heap::Family From);

/// The large object, live or in quarantine, that starts at \p Address.
LargeObject *findLarge(uintptr_t Address);

/// The live one that \p Address lies in, if any. Slow.
heap::ObjectInfo largeObjectAround(uintptr_t Address);

bool isLive(const LargeObject &Object);
heap::ObjectInfo describe(const LargeObject &Object);

/// Reports unless \p Object is fit to be freed in this way.
void checkLarge(const LargeObject &Object, heap::Family From, size_t Size);

/// These are for an object that has been checked.
void freeLarge(LargeObject &Object);
/// Changes the size without copying, or else returns null.
void *resizeLarge(LargeObject &Object, size_t Size);

/// Ends the quarantine, for when address space is short. Returns whether that
/// has freed any.
bool emptyQuarantine();

/// The live ones.
size_t countLargeObjects();

void addUsageOfLarge(heap::Usage &Total);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_LARGE_H
