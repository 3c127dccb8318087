//===- Mutex.h - A lock for an allocator's shared state ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_HEAP_MUTEX_H
#define BACKSTOP_HEAP_MUTEX_H

#include "common/Base.h"

namespace backstop::heap {

/// Zeroed memory is an unlocked mutex.
class Mutex {
public:
  void lock();
  void unlock();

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

/// Says whether this thread has locked every mutex for a fork. While it has,
/// its own locking does nothing, so that other fork handlers can allocate.
void setHoldsAllMutexes(bool HoldsAll);

} // namespace backstop::heap

#endif // BACKSTOP_HEAP_MUTEX_H
