//===- SparePages.h - The memory of freed large objects ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program that fills and frees large objects in turn would spend its time on
// page faults. So the pages of a well-used object are wiped and moved to other
// addresses, where they wait for the next one.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_SPAREPAGES_H
#define BACKSTOP_MECHANISMS_FREEGUARD_SPAREPAGES_H

#include "base/Range.h"
#include "mechanisms/freeguard/LargeObject.h"

namespace backstop::freeguard {

/// Takes the pages out of the mapping of \p Object, which has been freed, if
/// they are worth keeping. That may remove its guards.
void keepPagesOf(LargeObject &Object);

/// Returns an accessible, zeroed mapping of at least \p Length bytes, or an
/// empty range if there are no pages to suit.
Range takeSparePages(size_t Length);

/// Notes that the heap takes \p Size bytes of other memory. Spare pages go back
/// in exchange, so that the process's peak does not rise.
void tradeSparePages(size_t Size);

/// Gives back all spare pages, and returns whether there were any.
bool dropSparePages();

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_SPAREPAGES_H
