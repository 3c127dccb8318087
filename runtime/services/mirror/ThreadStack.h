//===- ThreadStack.h - The shadow of a thread's stack -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Operations on the slots of the stack that libc started the calling thread on.
// The main stack, alternate signal stacks and fibres are left alone.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_THREADSTACK_H
#define BACKSTOP_SERVICES_MIRROR_THREADSTACK_H

#include "services/mirror/RangeSet.h"

namespace backstop {

/// Returns the calling thread's stack. The range is empty on the main thread,
/// and if libc does not tell.
Range findThreadStack();

/// Returns false only if the caller is on its thread's own stack, with nothing
/// above it that looks like a signal frame.
bool mayBeInSignalHandler();

/// Gives back the mirror's pages that serve only \p Stack.
void releaseShadowOf(Range Stack);

/// Stops the process if the stack lies outside a windowed mirror.
void requireThreadShadow();

/// Gives back the slots of the calling thread's stack. No protected function
/// may be active on the stack.
void releaseThreadShadow();

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_THREADSTACK_H
