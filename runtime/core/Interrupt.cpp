//===- Interrupt.cpp - Running code in another thread ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Interrupt.h"
#include "core/CodeAccess.h"
#include "core/Module.h"
#include "os/InterruptedCall.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/glibc/Signals.h"

#include <signal.h>

namespace backstop {

using SignalHandler = void (*)(int, siginfo_t *, void *);

/// Linux drops pending signals with this code in execve. Any other would kill
/// the new program.
constexpr int InterruptCode = SI_TIMER;

/// Added to the number of a system call, or to -1, this never gives zero.
constexpr int NumberBias = 2;

static SignalHandler LibcHandler;
/// A signal that interrupt() sends carries the address of its entry here.
static InterruptHandler Handlers[size_t(Interrupt::Count)];
/// How many threads are running one of those.
static int Running;

/// Resumes a system call that the signal has cut short, if interruptQuietly()
/// has filled in \p Info.
static void resumeQuietly(const siginfo_t &Info, ucontext_t &Context) {
  // The program's own signal would have cut the call short too.
  if (!Info.si_errno || os::pendingSignals() & ~libc::OwnSignals &
                            ~libc::kernelSet(Context.uc_sigmask))
    return;
  const os::SleepingCall Seen = {Info.si_errno - NumberBias,
                                 uint32_t(Info.si_pid), Info.si_uid};
  const CodeAccess Access;
  if (staysLoaded())
    os::resumeCall(Context.uc_mcontext, Seen, {}, /*Paused=*/0);
  else
    os::restartCall(Context.uc_mcontext, Seen);
}

static void onSignal(int Signal, siginfo_t *Info, void *Context) {
  for (InterruptHandler &Each : Handlers)
    if (Info->si_code == InterruptCode &&
        Info->si_ptr == static_cast<void *>(&Each)) {
      __atomic_add_fetch(&Running, 1, __ATOMIC_RELAXED);
      auto &Interrupted = *static_cast<ucontext_t *>(Context);
      __atomic_load_n(&Each, __ATOMIC_ACQUIRE)(Interrupted);
      resumeQuietly(*Info, Interrupted);
      __atomic_sub_fetch(&Running, 1, __ATOMIC_RELEASE);
      return;
    }
  const SignalHandler Next = __atomic_load_n(&LibcHandler, __ATOMIC_ACQUIRE);
  if (uintptr_t(Next) > uintptr_t(SIG_IGN))
    Next(Signal, Info, Context);
}

/// The handler stays, because a signal may arrive late.
void handleInterrupt(Interrupt Kind, InterruptHandler Handler) {
  __atomic_store_n(&Handlers[size_t(Kind)], Handler, __ATOMIC_RELEASE);
  os::KernelAction Old = {};
  os::changeSignalAction(InterruptSignal, nullptr, &Old);
  if (Old.InfoHandler == onSignal)
    return;
  __atomic_store_n(&LibcHandler, Old.InfoHandler, __ATOMIC_RELEASE);
  // A handler must return through libc's restorer, which only an action that
  // libc has set contains. libc sets this signal's action when it makes its
  // first thread. An allocator that needs interrupts sooner must have claimed
  // SIGSEGV.
  if (!Old.Restorer)
    os::changeSignalAction(SIGSEGV, nullptr, &Old);
  os::KernelAction New = {};
  New.InfoHandler = onSignal;
  New.Flags =
      SA_SIGINFO | SA_RESTART | SA_ONSTACK | os::KernelAction::HasRestorer;
  New.Restorer = Old.Restorer;
  New.Mask = AllSignals;
  os::changeSignalAction(InterruptSignal, &New, nullptr);
}

static long send(ThreadId Target, Interrupt Kind, siginfo_t &Info) {
  Info.si_code = InterruptCode;
  Info.si_ptr = static_cast<void *>(&Handlers[size_t(Kind)]);
  return os::signalThread(Target, InterruptSignal, Info);
}

long interrupt(ThreadId Target, Interrupt Kind) {
  siginfo_t Info = {};
  return send(Target, Kind, Info);
}

long interruptQuietly(ThreadId Target, Interrupt Kind) {
  const os::SleepingCall Call = os::findSleepingCall(Target.Thread);
  siginfo_t Info = {};
  Info.si_errno = Call.Number + NumberBias;
  Info.si_pid = pid_t(Call.Sp);
  Info.si_uid = Call.Pc;
  return send(Target, Kind, Info);
}

long interruptLater(Interrupt Kind, uint64_t Nanoseconds) {
  return os::signalLater(InterruptSignal,
                         static_cast<void *>(&Handlers[size_t(Kind)]),
                         Nanoseconds);
}

/// libc's handler ignores a signal that arrives late.
void releaseInterrupts() {
  os::KernelAction Action = {};
  if (!LibcHandler ||
      os::changeSignalAction(InterruptSignal, nullptr, &Action) ||
      Action.InfoHandler != onSignal)
    return;
  Action.InfoHandler = LibcHandler;
  os::changeSignalAction(InterruptSignal, &Action, nullptr);
  // In a child of fork, the count may never fall.
  for (uint64_t Pause = 50 * Microsecond;
       Pause < Second && __atomic_load_n(&Running, __ATOMIC_ACQUIRE);
       Pause *= 2)
    os::sleepOnClock(Pause);
}

} // namespace backstop
