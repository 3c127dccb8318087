//===- Rendezvous.h - Finding another copy's mirror -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy of the runtime normally learns of the mirror from %gs. That fails when
// it is loaded by a thread that is older than the mirror, and the copy that
// made the mirror may be unloaded by then, or in another dlmopen namespace. So
// the origin is also left with the kernel, where no memory read can reach it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_RENDEZVOUS_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_RENDEZVOUS_H

#include "base/Base.h"

namespace backstop {

/// Leaves \p Origin for other copies to find. If that fails, a copy that
/// meets two mirrors stops with an error.
void publishOrigin(uintptr_t Origin);

/// Returns zero if no origin has been published.
uintptr_t findPublishedOrigin();

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_RENDEZVOUS_H
