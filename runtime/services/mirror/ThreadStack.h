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

#include "base/Range.h"

#include <pthread.h>

namespace backstop {

/// Returns the calling thread's stack. The range is empty on the main thread,
/// and if libc does not tell.
Range findThreadStack();

/// Like findThreadStack(), but safe in a signal handler, and empty more often.
Range findStackInDescriptor();

/// Calls pthread_setspecific, unless that could allocate in a signal handler.
/// Returns whether the key has been set.
bool setKeySafely(pthread_key_t Key, void *Value);

/// Gives back the mirror's pages that serve only \p Stack.
void releaseShadowOf(Range Stack);

/// Gives back the slots of the calling thread's stack. No protected function
/// may be active on the stack.
void releaseThreadShadow();

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_THREADSTACK_H
