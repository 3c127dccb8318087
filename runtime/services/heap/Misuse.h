//===- Misuse.h - Reports of heap misuse ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An allocator calls these functions when it finds that the program has misused
// the heap. Every report ends the process.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_MISUSE_H
#define BACKSTOP_SERVICES_HEAP_MISUSE_H

#include "services/heap/Allocator.h"

#include <sys/ucontext.h>

namespace backstop {
struct RecordedStack;
} // namespace backstop

namespace backstop::heap {

/// Holds what is known of an object.
struct ObjectInfo {
  uintptr_t Start = 0; ///< This is zero if there is no such object.
  size_t Size = UnknownSize;
  Family From = Family::Malloc;
  /// This is null, or points to two stacks: where the object was freed, and
  /// where it was allocated.
  const RecordedStack *Past = nullptr;
};

// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern __thread uintptr_t LatestCaller __attribute__((visibility("hidden")));

/// Makes the thread's reports start at \p Caller, below the allocator's frames.
inline void noteCaller(uintptr_t Caller) { LatestCaller = Caller; }

[[noreturn]] void reportDoubleFree(ObjectInfo Object);

/// \p Address is no object's start. It may lie within \p Around.
[[noreturn]] void reportInvalidFree(uintptr_t Address, ObjectInfo Around = {});

/// \p Address was passed to malloc_usable_size, but is no live object.
[[noreturn]] void reportInvalidQuery(uintptr_t Address);

/// A write has changed \p Address, which lies before or after \p Object.
[[noreturn]] void reportOverflow(uintptr_t Address, ObjectInfo Object);

/// A write has changed \p Address, in or after \p Object, since that was freed.
[[noreturn]] void reportWriteAfterFree(uintptr_t Address, ObjectInfo Object);

/// The instruction in \p Context has faulted on \p Address, which is freed.
[[noreturn]] void reportStaleAccess(uintptr_t Address, ObjectInfo Object,
                                    const ucontext_t &Context,
                                    const char *Hint);

/// The instruction in \p Context has faulted on \p Address, which lies in no
/// object. It may lie \p Near one.
[[noreturn]] void reportWildAccess(uintptr_t Address, ObjectInfo Near,
                                   const ucontext_t &Context);

/// A write has changed \p Address, where no object has ever been.
[[noreturn]] void reportStrayWrite(uintptr_t Address);

/// Reports if \p From and \p Size, as given to deallocate(), do not fit
/// \p Object. No lock of the allocator's may be held.
void checkRelease(ObjectInfo Object, Family From, size_t Size);

/// Stops the check for mismatches, in a process where some calls of new or
/// delete do not reach ours, so that correct code can look mismatched. \p Why
/// completes "because ...".
void stopCheckingFamilies(const char *Why);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_MISUSE_H
