//===- Fork.h - Holding the heap across a fork ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A child needs a heap that no thread was changing, so the prepare handler
// takes every mutex. But fork goes on to take other locks: those of later
// handlers, and libc's own, which differ by version and are mostly private.
// Their holders may be waiting for the heap, and no order of locking can
// prevent that.
//
// So a thread that has waited long for a mutex interrupts the forking thread,
// whose signal handler releases them all, sleeps, and takes them again. A
// thread that is in a handler cannot be in the fork system call, so the child's
// heap is whole however often that happens.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_FORK_H
#define BACKSTOP_SERVICES_HEAP_FORK_H

#include "base/Base.h"

namespace backstop::heap {

/// Registers the three functions below with libc, unless that has been done.
void registerForkHandlers();

/// These go around any call that copies the process.
void prepareFork();
void resumeParent();
void resumeChild();

/// Serves an allocator whose memory a fork does not copy by itself. All of
/// these run in the forking thread of the parent.
struct ForkObserver {
  /// These go around each yield, with the heap locked and signals blocked.
  void (*BeforeYield)(), (*AfterYield)();
  /// These go around a fork for which the heap could not be locked.
  void (*BeforeUnprepared)(), (*AfterUnprepared)();
};
void observeForks(const ForkObserver &Observer);

/// These lock and unlock everything, for one fork at a time.
void lockForFork();
void unlockAfterFork();

/// Whether this process has started the allocator or has had its fork handlers.
/// In any other, a mutex may be held by a thread that does not exist.
bool isHeapProcess();

/// Whether the heap has been yielded in the child, before the allocator's own
/// handler has run there.
bool hasYieldedInChild();

/// Names a stretch of time for which a fork holds the heap without a break.
enum class ForkTurn : uint64_t {};
ForkTurn currentForkTurn();

/// Asks the forking thread to unlock the heap for a moment. It does nothing
/// unless a fork had the heap in \p Turn, and still has.
void askForkToYield(ForkTurn Turn);

/// Makes the calling thread yield, if its fork holds the heap. It must be in
/// the handler of an interrupt. Each pause is twice as long as the last, up to
/// \p MaxPause nanoseconds.
void yieldFork(uint64_t MaxPause);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_FORK_H
