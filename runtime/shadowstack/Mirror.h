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

#ifndef BACKSTOP_SHADOWSTACK_MIRROR_H
#define BACKSTOP_SHADOWSTACK_MIRROR_H

#include "common/Base.h"

namespace backstop {

/// Returns the mirror's origin, with its OriginFlags, or stops the process.
/// \p HasThreads tells whether other threads may exist.
uintptr_t obtainMirror(bool HasThreads);

} // namespace backstop

#endif // BACKSTOP_SHADOWSTACK_MIRROR_H
