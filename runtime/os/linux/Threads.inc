//===- Threads.inc - Linux's definitions for os/Threads.h -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Syscall.h"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <time.h>

namespace backstop::os {

BACKSTOP_INLINE timespec toTimespec(uint64_t Nanoseconds) {
  return {time_t(Nanoseconds / Second), long(Nanoseconds % Second)};
}

inline int threadId() { return sys(SYS_gettid); }

inline bool isMainThread() { return threadId() == processId(); }

inline uint64_t readClock(int Clock) {
  timespec Now = {};
  sys(SYS_clock_gettime, Clock, &Now);
  return Now.tv_sec * Second + Now.tv_nsec;
}

inline void yield() { sys(SYS_sched_yield); }

inline void sleepFor(uint64_t Nanoseconds) {
  const timespec Time = toTimespec(Nanoseconds);
  sys(SYS_nanosleep, &Time, nullptr);
}

inline void sleepOnClock(uint64_t Nanoseconds) {
  const timespec Time = toTimespec(Nanoseconds);
  sys(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &Time, nullptr);
}

inline long futexWait(const void *Word, uint32_t Expected,
                      uint64_t Nanoseconds) {
  const timespec Time = toTimespec(Nanoseconds);
  return sys(SYS_futex, Word, FUTEX_WAIT_PRIVATE, Expected,
             Nanoseconds == NoTimeout ? nullptr : &Time);
}

inline void futexWake(const void *Word, int Count) {
  sys(SYS_futex, Word, FUTEX_WAKE_PRIVATE, Count);
}

inline bool isWritable(void *Word) {
  return !failed(sys(SYS_futex, Word, FUTEX_WAKE_OP_PRIVATE, 0, 0, Word,
                     FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)));
}

inline bool fenceAllThreads() {
  auto Run = [](int Command) {
    return !failed(sys(SYS_membarrier, Command, 0, 0));
  };
  return Run(MEMBARRIER_CMD_PRIVATE_EXPEDITED) ||
         (Run(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
          Run(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
}

} // namespace backstop::os

inline backstop::ThreadId backstop::ThreadId::current() {
  return {uint32_t(os::processId()), uint32_t(os::threadId())};
}
