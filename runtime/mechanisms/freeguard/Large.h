//===- Large.h - Objects that have a mapping of their own -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_LARGE_H
#define BACKSTOP_MECHANISMS_FREEGUARD_LARGE_H

#include "mechanisms/freeguard/LargeObject.h"

namespace backstop::freeguard {

/// Returns a zeroed object, or null.
void *allocateLarge(size_t Size, size_t Alignment, heap::Family From);

/// Returns the large object, live or in quarantine, that starts at \p Address.
LargeObject *findLarge(uintptr_t Address);

bool isLive(const LargeObject &Object);

/// Reports unless \p Object is fit to be freed in this way.
void checkLarge(const LargeObject &Object, heap::Family From, size_t Size);

/// This and resizeLarge() take an object that has passed checkLarge().
void freeLarge(LargeObject &Object);
/// Changes the size without copying, or else returns null.
void *resizeLarge(LargeObject &Object, size_t Size);

/// Counts the live large objects.
size_t countLargeObjects();

void addUsageOfLarge(heap::Usage &Total);

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_LARGE_H
