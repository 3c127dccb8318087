//===- Mutex.cpp - A lock for an allocator's shared state -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Mutex.h"
#include "arch/x86_64/CPU.h"
#include "os/Threads.h"
#include "os/glibc/Process.h"
#include "services/heap/Allocator.h"
#include "services/heap/Fork.h"

namespace backstop::heap {

static thread_local unsigned Depth, EverythingDepth;

unsigned lockDepth() { return Depth; }

static void changeDepth(int Change) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  Depth += Change;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

inline bool Mutex::tryLock() {
  // A process with one thread has no use for the costly atomic instructions.
  if (libc::isSingleThreaded() &&
      __atomic_load_n(&Word, __ATOMIC_ACQUIRE) == Unlocked) {
    __atomic_store_n(&Word, Locked, __ATOMIC_RELAXED);
    return true;
  }
  int Expected = Unlocked;
  return __atomic_compare_exchange_n(&Word, &Expected, Locked, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

__attribute__((noinline)) void Mutex::acquire() {
  // The holder is likely to be in one short system call.
  for (unsigned Spins = 0; Spins < 200; ++Spins) {
    if (__atomic_load_n(&Word, __ATOMIC_RELAXED) == Unlocked && tryLock())
      return;
    arch::spinHint();
  }
  // The holder may also be a fork that is waiting for this thread.
  constexpr uint64_t Timeout = 20 * Millisecond;
  unsigned Signals = 0;
  while (__atomic_exchange_n(&Word, Contended, __ATOMIC_ACQUIRE) != Unlocked) {
    const ForkTurn Before = currentForkTurn();
    const long Result = os::futexWait(&Word, Contended, Timeout);
    // A fast timer's signals keep the wait from ever timing out.
    if (Result == -ETIMEDOUT || (Result == -EINTR && ++Signals % 16 == 0))
      askForkToYield(Before);
  }
}

void Mutex::release() {
  if (libc::isSingleThreaded())
    __atomic_store_n(&Word, Unlocked, __ATOMIC_RELEASE);
  else if (__atomic_exchange_n(&Word, Unlocked, __ATOMIC_RELEASE) == Contended)
    os::futexWake(&Word, 1);
}

void Mutex::lock() {
  changeDepth(1);
  if (!EverythingDepth && !tryLock())
    acquire();
}

void Mutex::unlock() {
  if (!EverythingDepth)
    release();
  changeDepth(-1);
}

void lockEverything() {
  changeDepth(1);
  if (!EverythingDepth)
    lockAllMutexes();
  ++EverythingDepth;
}

void unlockEverything() {
  if (!--EverythingDepth)
    unlockAllMutexes();
  changeDepth(-1);
}

} // namespace backstop::heap
