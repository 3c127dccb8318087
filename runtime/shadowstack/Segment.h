//===- Segment.h - The %gs base ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread's %gs base is the only place that normally holds the mirror's
// origin. It is that origin less 2^46, and so negative, which no program's own
// base is.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_SEGMENT_H
#define BACKSTOP_SHADOWSTACK_SEGMENT_H

#include "shadowstack/Layout.h"

namespace backstop {

/// Stops the process unless the functions below can run.
void requireSegmentInstructions();

/// The calling thread's origin, with its OriginFlags, or zero if it has none
/// yet. Stops the process if the program has put %gs to its own use.
uintptr_t currentOrigin();

void setCurrentOrigin(uintptr_t Origin);

/// Stops the process unless the thread still has \p Origin after a system call.
void requireOriginKept(uintptr_t Origin);

/// Wipes what finished calls left of the origin in the registers and in \p Size
/// bytes of stack.
void forgetOrigin(size_t Size);

} // namespace backstop

#endif // BACKSTOP_SHADOWSTACK_SEGMENT_H
