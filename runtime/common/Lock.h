//===- Lock.h - A lock that survives fork -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A lock for rare, slow work. It records its owner, so that it can tell a
// nested attempt, and an owner that fork left behind, from real contention.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_COMMON_LOCK_H
#define BACKSTOP_COMMON_LOCK_H

#include "common/Syscall.h"

#include <time.h>

namespace backstop {

struct ThreadId {
  uint32_t Process, Thread;

  static ThreadId current() {
    return {uint32_t(sys(SYS_getpid)), uint32_t(sys(SYS_gettid))};
  }
};

/// For globals only. Hold it with signals blocked.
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
      const timespec Millisecond = {0, 1000000};
      sys(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &Millisecond, nullptr);
    }
    return TimedOut;
  }

  void release() { __atomic_store_n(&Owner, 0, __ATOMIC_RELEASE); }

private:
  uint64_t Owner;
};

/// Runs \p Change with signals blocked and \p Writer held. Calls may nest.
template <typename Function> void changeAlone(Lock &Writer, Function Change) {
  const SignalSet Mask = setSignalMask(AllSignals);
  Lock::Result Result;
  do
    Result = Writer.acquire(ThreadId::current());
  while (Result == Lock::TimedOut);
  Change();
  if (Result == Lock::Acquired)
    Writer.release();
  setSignalMask(Mask);
}

} // namespace backstop

#endif // BACKSTOP_COMMON_LOCK_H
