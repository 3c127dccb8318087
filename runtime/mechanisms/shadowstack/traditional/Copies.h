//===- Copies.h - Entries of a stack that is copied -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The traditional layout's part of a saved copy. A range of positions can have
// entries on the calling thread's compact stack, in the loose slots, or in
// both.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_COPIES_H
#define BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_COPIES_H

#include "base/Range.h"
#include "services/mirror/CopyStore.h"

namespace backstop::traditional {

/// The most bytes that saveEntries() writes.
size_t mostSavedFor(Range Positions);

void saveEntries(Range Positions, CopyWriter &Copy);

/// Replaces the entries of \p Positions. Those of live frames below them stay.
void restoreEntries(Range Positions, CopyReader &Copy);

} // namespace backstop::traditional

#endif // BACKSTOP_MECHANISMS_SHADOWSTACK_TRADITIONAL_COPIES_H
