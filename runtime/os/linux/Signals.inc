//===- Signals.inc - Linux's definitions for os/Signals.h -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Syscall.h"

#include <time.h>

namespace backstop::os {

inline long changeSignalMask(int How, const SignalSet *New, SignalSet *Old) {
  return sys(SYS_rt_sigprocmask, How, New, Old, sizeof(SignalSet));
}

// The kernel reads the set before it rejects the meaningless operation. Unlike
// other probes, this needs no descriptor and passes most sandboxes.
inline long probeRead(uintptr_t Address) {
  return sys(SYS_rt_sigprocmask, -1, Address, nullptr, sizeof(SignalSet));
}

inline SignalSet pendingSignals() {
  SignalSet Set = 0;
  sys(SYS_rt_sigpending, &Set, sizeof(Set));
  return Set;
}

inline long takePendingSignal(SignalSet Set, siginfo_t *Info) {
  const timespec NoWait = {};
  return sys(SYS_rt_sigtimedwait, &Set, Info, &NoWait, sizeof(Set));
}

inline long changeSignalAction(int Signal, const KernelAction *New,
                               KernelAction *Old) {
  return sys(SYS_rt_sigaction, Signal, New, Old, sizeof(SignalSet));
}

inline long restoreDefaultAction(int Signal) {
  const KernelAction Default = {};
  return changeSignalAction(Signal, &Default, nullptr);
}

inline long changeSignalStack(const stack_t *New, stack_t *Old) {
  return sys(SYS_sigaltstack, New, Old);
}

inline bool isOnSignalStack() {
  stack_t Known;
  return !changeSignalStack(nullptr, &Known) && Known.ss_flags & SS_ONSTACK;
}

inline long replaceSignalStack(const stack_t &New, uintptr_t Sp) {
  return arch::systemCallWithSp(Sp, SYS_sigaltstack, long(&New), 0);
}

inline long signalProcess(int Process, int Signal) {
  return sys(SYS_kill, Process, Signal);
}

inline long signalThread(ThreadId Target, int Signal) {
  return sys(SYS_tgkill, Target.Process, Target.Thread, Signal);
}

inline long signalProcess(int Process, int Signal, const siginfo_t &Info) {
  return sys(SYS_rt_sigqueueinfo, Process, Signal, &Info);
}

inline long signalThread(ThreadId Target, int Signal, const siginfo_t &Info) {
  return sys(SYS_rt_tgsigqueueinfo, Target.Process, Target.Thread, Signal,
             &Info);
}

inline long signalLater(int Signal, void *Value, uint64_t Nanoseconds) {
  sigevent Event = {};
  Event.sigev_value.sival_ptr = Value;
  Event.sigev_signo = Signal;
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event._sigev_un._tid = threadId();
  int Timer = 0;
  if (const long Error = sys(SYS_timer_create, CLOCK_MONOTONIC, &Event, &Timer))
    return Error;
  const itimerspec Once = {{}, toTimespec(Nanoseconds)};
  const long Error = sys(SYS_timer_settime, Timer, 0, &Once, nullptr);
  if (Error)
    deleteTimer(Timer);
  return Error ? Error : Timer;
}

inline void deleteTimer(int Timer) { sys(SYS_timer_delete, Timer); }

} // namespace backstop::os
