//===- Provisional.h - A shadow for code that runs early --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code can run before the runtime can: in ifunc resolvers, or as a
// malloc that the loader calls. It gets a provisional shadow, whose live slots
// start-up later moves into the mirror.
//
// A narrow one serves the stack that its thread is on, and grows with it. The
// wide one serves every stack. It is in the mirror's way, and could be in that
// of an unprotected host, so a library maps it only on seeing a second stack.
//
// The %gs base alone describes either, so any module can pick it up. Nothing
// here needs a relocation, thread-local storage or libc.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_PROVISIONAL_H
#define BACKSTOP_SERVICES_MIRROR_PROVISIONAL_H

#include "services/mirror/Layout.h"

namespace backstop::provisional {

#pragma GCC visibility push(hidden)

/// Whether \p Base is that of a provisional shadow, which may be gone by now.
bool isBase(uintptr_t Base);

/// The calling thread's base, as the kernel tells it.
uintptr_t askForBase();

/// Gives the calling thread a provisional shadow for the stack that it is on,
/// unless it has one or the mirror. Returns false if it is left without.
bool ensure();

/// Like ensure(), but prefers the wide shadow. This is an executable's first
/// step, so no protected frame may be live.
bool ensureWide();

/// Unmaps the wide shadow, to make room for the mirror. The live frames of the
/// calling stack, which lie below \p Top, move to a narrow one.
void narrow(uintptr_t Top);

/// Copies the slots of the calling stack's live frames, which lie below \p Top,
/// if \p Base is this thread's own narrow shadow. Returns whether it is.
bool copyLiveSlots(uintptr_t Base, uintptr_t Origin, uintptr_t Top);

/// The pages of the calling thread's own narrow shadow. Empty if it has none.
Range narrowPages();

/// Unmaps the narrow shadow at \p Base.
void release(uintptr_t Base);

/// Unmaps \p Pages, and what they have grown down to.
void unmapGrown(Range Pages);

#pragma GCC visibility pop

} // namespace backstop::provisional

#endif // BACKSTOP_SERVICES_MIRROR_PROVISIONAL_H
