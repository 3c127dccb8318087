//===- Mirror.h - The process's mirror --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds or creates the one mirror that all threads and all copies of the
// runtime share. It does not touch %gs.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_MIRROR_H
#define BACKSTOP_SERVICES_MIRROR_MIRROR_H

#include "base/Base.h"

namespace backstop {

/// Returns the mirror's origin, with its OriginFlags, or stops the process.
/// \p HasThreads tells whether other threads may exist.
uintptr_t obtainMirror(bool HasThreads);

/// The end of the page above the main stack's frames.
uintptr_t stackTop();

uint64_t softLimit(int Resource);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_MIRROR_H
