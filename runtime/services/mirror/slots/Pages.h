//===- Pages.h - Map pages of the mirror ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The pages cost no memory until they are written, stay out of core dumps, and
// replace nothing. These functions return zero, or fail as os/Error.h says.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_PAGES_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_PAGES_H

#include "services/mirror/slots/Header.h"

namespace backstop {

/// Maps a whole mirror and its gaps, or else nothing.
long mapWholeMirror(uintptr_t Origin);

/// Maps \p Pages of a sparse mirror, of which none may be mapped yet.
long mapFreshPages(Range Pages, bool IsEmulated);

/// Maps those of \p Pages that are missing, which it finds by halving, and
/// claims them all. It fails with -EEXIST if the program has a mapping there.
long fillPages(uintptr_t Origin, Range Pages);

/// Fills those of \p Pages that the header does not list as mapped, and lists
/// them. If \p IsNeeded, it may use spare addresses.
long mapMissingPages(uintptr_t Origin, Range Pages, bool IsNeeded);

/// Notes in the header's granules that \p Pages belong to the mirror.
void claimPages(uintptr_t Origin, Range Pages);

/// Whether the program has asked for new mappings to be locked in memory.
bool locksNewMappings();

/// Whether the process has ThreadSanitizer or MemorySanitizer. Each reserves
/// the addresses that it has no use for, and leaves too few others for slots.
bool hasSanitizersGaps();

/// Keeps a raw mlockall(MCL_CURRENT) from filling the mapping that starts at
/// \p Page: it gives up at the first page that it cannot fault in.
void deterLocking(uintptr_t Page);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_PAGES_H
