//===- Threads.h - Threads, sleeping and futexes ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// os/Error.h says how these functions fail.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_THREADS_H
#define BACKSTOP_OS_THREADS_H

#include "os/Process.h"

#include <time.h>

namespace backstop {

struct ThreadId {
  uint32_t Process, Thread;

  BACKSTOP_INLINE static ThreadId current();
};

/// Durations are given in nanoseconds.
constexpr uint64_t Microsecond = 1000, Millisecond = 1000 * Microsecond,
                   Second = 1000 * Millisecond;

} // namespace backstop

namespace backstop::os {

BACKSTOP_INLINE int threadId();
BACKSTOP_INLINE bool isMainThread();

/// Returns the nanoseconds on \p Clock, without libc.
BACKSTOP_INLINE uint64_t readClock(int Clock = CLOCK_MONOTONIC);

/// Lets another thread have the processor.
BACKSTOP_INLINE void yield();

// A signal handler cuts either sleep short. They differ only in the system
// call, nanosleep or clock_nanosleep, which the manual names for users'
// sandboxes.
BACKSTOP_INLINE void sleepFor(uint64_t Nanoseconds);
BACKSTOP_INLINE void sleepOnClock(uint64_t Nanoseconds);

constexpr uint64_t NoTimeout = UINT64_MAX;

/// Sleeps if the 32 bits at \p Word equal \p Expected, until it is woken or
/// interrupted. Returns -ETIMEDOUT if \p Nanoseconds pass first.
BACKSTOP_INLINE long futexWait(const void *Word, uint32_t Expected,
                               uint64_t Nanoseconds = NoTimeout);

/// Wakes up to \p Count of the threads that wait on \p Word.
BACKSTOP_INLINE void futexWake(const void *Word, int Count);

/// Has the kernel write to the aligned \p Word atomically, without changing it.
/// Returns whether it could.
BACKSTOP_INLINE bool isWritable(void *Word);

/// Makes every thread of the process execute a memory barrier. Returns false if
/// the kernel cannot.
BACKSTOP_INLINE bool fenceAllThreads();

} // namespace backstop::os

#include "os/linux/Threads.inc"

#endif // BACKSTOP_OS_THREADS_H
