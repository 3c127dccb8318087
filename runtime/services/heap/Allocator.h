//===- Allocator.h - What an allocator provides -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C and C++ allocation functions are written once, over these. Each
// allocator defines them all, and a library holds exactly one allocator.
//
// Caller is always the return address into the program. A function that fails
// returns null and sets errno to ENOMEM; otherwise errno is left alone.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_ALLOCATOR_H
#define BACKSTOP_SERVICES_HEAP_ALLOCATOR_H

#include "base/Base.h"

namespace backstop::heap {

/// Names a set of functions that go together, as new[] does with delete[].
enum class Family : uint8_t { Malloc = 1, New, NewArray };

constexpr size_t MinAlignment = 16;
constexpr size_t UnknownSize = ~size_t(0);

/// These take any size, and may be called before start().
void *allocate(size_t Size, Family From, uintptr_t Caller);
void *allocateZeroed(size_t Size, uintptr_t Caller);
/// \p Alignment is any power of two.
void *allocateAligned(size_t Size, size_t Alignment, Family From,
                      uintptr_t Caller);

/// \p Object is not null, and \p Size is not zero. A failure keeps the object.
void *reallocate(void *Object, size_t Size, uintptr_t Caller);

/// \p Object may be null. \p Size is what the program says it is, or
/// UnknownSize.
void deallocate(void *Object, Family From, size_t Size, uintptr_t Caller);

/// Returns the size that was asked for. \p Object is not null.
size_t sizeOf(const void *Object, uintptr_t Caller);

/// Gives idle memory back to the system, and returns whether there was any.
bool trim();

/// Gives back addresses that hold no object, because the process has to fit
/// into \p Limit bytes.
void fitInto(size_t Limit);

/// Sizes are in bytes, and are only rough while other threads run.
struct Usage {
  size_t Held;  ///< This much is held for small objects, used or not.
  size_t InUse; ///< This part of Held is in use.
  size_t Large, LargeCount;
};
Usage usage();

/// Runs once, ahead of the program's constructors and after initCommon().
void start();

/// Whether the options let the allocator stop threads. This may be asked before
/// start().
bool mayStopThreads();

/// Acquire and release every Mutex, for lockEverything().
void lockAllMutexes();
void unlockAllMutexes();

/// These are the fork handlers. The first calls lockForFork(), or else returns
/// false, and the others call unlockAfterFork(). In between, other threads may
/// still have turns at the heap, before the system call and after it; Fork.h
/// says why.
bool beforeFork();
void afterForkInParent();
void afterForkInChild();

/// Runs in the child, in place of the handler, if fork was called by a signal
/// handler that had interrupted the allocator.
void afterUnpreparedFork();

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_ALLOCATOR_H
