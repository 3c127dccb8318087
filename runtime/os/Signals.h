//===- Signals.h - Signal masks, actions and stacks -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These functions bypass libc and every interposer, Backstop's included, so
// they also reach the signals that libc reserves. os/Error.h says how they
// fail.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_SIGNALS_H
#define BACKSTOP_OS_SIGNALS_H

#include "os/Threads.h"

#include <signal.h>

namespace backstop {

/// A set of signals in the kernel's form, which is far smaller than sigset_t.
using SignalSet = uint64_t;
constexpr SignalSet AllSignals = ~SignalSet(0);
constexpr SignalSet signalBit(int Signal) {
  return SignalSet(1) << (Signal - 1);
}

/// The kernel drops the other two from any mask.
constexpr SignalSet BlockableSignals =
    ~(signalBit(SIGKILL) | signalBit(SIGSTOP));

} // namespace backstop

namespace backstop::os {

/// Does the work of sigprocmask for the calling thread.
BACKSTOP_INLINE long changeSignalMask(int How, const SignalSet *New,
                                      SignalSet *Old);

/// Makes \p Blocked the calling thread's mask, and returns the previous one.
SignalSet setSignalMask(SignalSet Blocked);

/// Has the kernel read the eight bytes at \p Address. Returns -EINVAL if it
/// could, -EFAULT if it could not, and anything else if a sandbox interferes.
BACKSTOP_INLINE long probeRead(uintptr_t Address);

/// Returns the blocked signals that are pending for the thread or the process.
BACKSTOP_INLINE SignalSet pendingSignals();

/// Takes one pending signal of \p Set, if there is one, without handling it.
/// Returns its number.
BACKSTOP_INLINE long takePendingSignal(SignalSet Set,
                                       siginfo_t *Info = nullptr);

/// A signal's action in the kernel's form, which differs from libc's.
struct KernelAction {
  union {
    sighandler_t Handler;
    void (*InfoHandler)(int, siginfo_t *, void *); ///< With SA_SIGINFO.
  };
  uintptr_t Flags;
  /// The code that the handler returns to, if Flags include HasRestorer.
  void (*Restorer)();
  SignalSet Mask;

  static constexpr uintptr_t HasRestorer = 0x04000000;
};

/// This can be a KernelAction's Restorer.
__attribute__((visibility("hidden"))) void
returnFromSignal() asm("__backstop_return_from_signal");

BACKSTOP_INLINE long changeSignalAction(int Signal, const KernelAction *New,
                                        KernelAction *Old);
BACKSTOP_INLINE long restoreDefaultAction(int Signal);

/// Does the work of sigaltstack.
BACKSTOP_INLINE long changeSignalStack(const stack_t *New, stack_t *Old);

BACKSTOP_INLINE bool isOnSignalStack();

/// Sets the alternate stack as if the stack pointer were \p Sp. That replaces
/// the stack on which the caller runs, which the kernel otherwise refuses. All
/// signals must be blocked.
BACKSTOP_INLINE long replaceSignalStack(const stack_t &New, uintptr_t Sp);

BACKSTOP_INLINE long signalProcess(int Process, int Signal);
BACKSTOP_INLINE long signalThread(ThreadId Target, int Signal);

// These also choose the information that the handler receives.
BACKSTOP_INLINE long signalProcess(int Process, int Signal,
                                   const siginfo_t &Info);
BACKSTOP_INLINE long signalThread(ThreadId Target, int Signal,
                                  const siginfo_t &Info);

/// Sends the calling thread a signal that carries \p Value, after a delay.
/// Returns a timer, which no child inherits.
BACKSTOP_INLINE long signalLater(int Signal, void *Value, uint64_t Nanoseconds);
BACKSTOP_INLINE void deleteTimer(int Timer);

} // namespace backstop::os

#include "os/linux/Signals.inc"

#endif // BACKSTOP_OS_SIGNALS_H
