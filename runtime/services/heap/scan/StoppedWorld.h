//===- StoppedWorld.h - Stopping the other threads --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each thread is stopped by a signal that the program cannot block through
// libc. A system call that this interrupts is finished afterwards, as if
// nothing had happened.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_STOPPEDWORLD_H
#define BACKSTOP_SERVICES_HEAP_SCAN_STOPPEDWORLD_H

#include "services/heap/scan/PendingSignals.h"

namespace backstop::heap {

/// All other threads are stopped while one of these exists, unless failure()
/// says otherwise. Only one may exist at a time.
class StoppedWorld {
public:
  /// Waits \p Patience nanoseconds for a thread that is asleep and does not
  /// answer, and longer for one that may only lack a processor.
  /// With less than a second, it fails at once while a thread that has made an
  /// earlier one fail has still not answered.
  explicit StoppedWorld(uint64_t Patience,
                        SignalSet ToBlock = signalsToBlock());
  ~StoppedWorld() { resume(); }
  StoppedWorld(const StoppedWorld &) = delete;
  StoppedWorld &operator=(const StoppedWorld &) = delete;

  /// Returns null, or the reason why some thread may still run.
  const char *failure() const { return Failure; }

  /// Calls \p Visit with the address of each stopped thread's saved registers.
  template <typename Function> void forEachContext(Function Visit) const {
    size_t Index = 0;
    for (uintptr_t Each = nextContext(Index); Each; Each = nextContext(Index))
      Visit(Each);
  }

  /// A child of fork must call this before the destructor, because the stopped
  /// threads do not exist there.
  static void forgetThreads();

private:
  void stop(uint64_t Patience, SignalSet ToBlock);
  void resume();
  static uintptr_t nextContext(size_t &Index);

  SignalSet Mask;
  const char *Failure;
};

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_STOPPEDWORLD_H
