//===- Lock.h - A lock that survives fork -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This lock is meant for rare, slow work: a waiter polls it. It records the
// process and the thread that own it. So it notices when its owner tries to
// take it again, and a child of fork can take it from an owner that stayed in
// the parent.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LOCK_H
#define BACKSTOP_OS_LOCK_H

#include "os/Signals.h"
#include "os/Threads.h"

namespace backstop {

/// A Lock has no constructor, so it must be a global, which starts as zero.
/// Block signals before taking it, so that no handler runs while it is held.
class Lock {
public:
  enum Result { Acquired, Nested, TimedOut };

  /// Gives up when one owner has kept the lock for about a minute.
  Result acquire(ThreadId Self) {
    const uint64_t Mine = uint64_t(Self.Process) << 32 | Self.Thread;
    uint64_t Seen = 0;
    for (unsigned Waits = 0; Waits < 60000; ++Waits) {
      uint64_t Holder = __atomic_load_n(&Owner, __ATOMIC_RELAXED);
      if (Holder == Mine)
        return Nested;
      if (Holder >> 32 != Self.Process &&
          __atomic_compare_exchange_n(&Owner, &Holder, Mine, false,
                                      __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return Acquired;
      if (Holder != Seen)
        Waits = 0;
      Seen = Holder;
      os::sleepOnClock(Millisecond);
    }
    return TimedOut;
  }

  void release() { __atomic_store_n(&Owner, 0, __ATOMIC_RELEASE); }

private:
  uint64_t Owner;
};

/// Runs \p Change with signals blocked and \p Writer held. Calls may nest.
template <typename Function> void changeAlone(Lock &Writer, Function Change) {
  const SignalSet Mask = os::setSignalMask(AllSignals);
  Lock::Result Result;
  do
    Result = Writer.acquire(ThreadId::current());
  while (Result == Lock::TimedOut);
  Change();
  if (Result == Lock::Acquired)
    Writer.release();
  os::setSignalMask(Mask);
}

} // namespace backstop

#endif // BACKSTOP_OS_LOCK_H
