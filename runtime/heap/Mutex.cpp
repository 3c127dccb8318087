//===- Mutex.cpp - A lock for an allocator's shared state -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heap/Mutex.h"
#include "common/Syscall.h"

#include <linux/futex.h>

namespace backstop::heap {

static thread_local bool HoldsAllMutexes;

void setHoldsAllMutexes(bool HoldsAll) { HoldsAllMutexes = HoldsAll; }

inline bool Mutex::tryLock() {
  int Expected = Unlocked;
  return __atomic_compare_exchange_n(&Word, &Expected, Locked, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

void Mutex::lock() {
  if (HoldsAllMutexes || tryLock())
    return;
  // The holder is likely to be in one short system call.
  for (unsigned Spins = 0; Spins < 200; ++Spins) {
    __builtin_ia32_pause();
    if (__atomic_load_n(&Word, __ATOMIC_RELAXED) == Unlocked && tryLock())
      return;
  }
  while (__atomic_exchange_n(&Word, Contended, __ATOMIC_ACQUIRE) != Unlocked)
    sys(SYS_futex, &Word, FUTEX_WAIT_PRIVATE, Contended, nullptr);
}

void Mutex::unlock() {
  if (!HoldsAllMutexes &&
      __atomic_exchange_n(&Word, Unlocked, __ATOMIC_RELEASE) == Contended)
    sys(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, 1);
}

} // namespace backstop::heap
