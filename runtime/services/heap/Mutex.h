//===- Mutex.h - A lock for an allocator's shared state ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_MUTEX_H
#define BACKSTOP_SERVICES_HEAP_MUTEX_H

#include "base/Base.h"

namespace backstop::heap {

/// Zeroed memory is an unlocked mutex.
class Mutex {
public:
  void lock();
  void unlock();

  /// These leave lockDepth() alone, and are for lockAllMutexes() and
  /// unlockAllMutexes().
  void acquire();
  void release();

private:
  bool tryLock();

  enum State : int { Unlocked, Locked, Contended };
  int Word;
};

class ScopedLock {
public:
  explicit ScopedLock(Mutex &Held) : Held(Held) { Held.lock(); }
  ~ScopedLock() { Held.unlock(); }
  ScopedLock(const ScopedLock &) = delete;
  ScopedLock &operator=(const ScopedLock &) = delete;

private:
  Mutex &Held;
};

/// Takes every mutex of the allocator. Until the matching call, the thread's
/// own locking does nothing, so that it can still allocate. Calls may nest.
void lockEverything();
void unlockEverything();

/// Returns the number of locks that this thread holds or waits for, where
/// lockEverything() counts as one. A signal handler may call it.
unsigned lockDepth();

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_MUTEX_H
