//===- Interrupt.cpp - Running code in another thread ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Interrupt.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/linux/Syscall.h"

#include <signal.h>

namespace backstop::heap {

namespace {
using SignalHandler = void (*)(int, siginfo_t *, void *);

/// An action in the form that rt_sigaction takes.
struct KernelAction {
  SignalHandler Function;
  unsigned long Flags;
  void (*Restorer)();
  SignalSet Mask;
};
} // namespace

static SignalHandler LibcHandler;
/// A signal of ours carries the address of its entry.
static InterruptHandler Handlers[size_t(Interrupt::Count)];

static void onSignal(int Signal, siginfo_t *Info, void *Context) {
  for (InterruptHandler &Each : Handlers)
    if (Info->si_code == SI_QUEUE && Info->si_ptr == static_cast<void *>(&Each))
      return __atomic_load_n(&Each, __ATOMIC_ACQUIRE)(
          *static_cast<ucontext_t *>(Context));
  const SignalHandler Next = __atomic_load_n(&LibcHandler, __ATOMIC_ACQUIRE);
  if (uintptr_t(Next) > uintptr_t(SIG_IGN))
    Next(Signal, Info, Context);
}

/// The handler stays, because a signal may arrive late.
void handleInterrupt(Interrupt Kind, InterruptHandler Handler) {
  __atomic_store_n(&Handlers[size_t(Kind)], Handler, __ATOMIC_RELEASE);
  constexpr unsigned long HasRestorer = 0x04000000;
  KernelAction Old = {};
  sys(SYS_rt_sigaction, InterruptSignal, nullptr, &Old, sizeof(SignalSet));
  if (Old.Function == onSignal)
    return;
  __atomic_store_n(&LibcHandler, Old.Function, __ATOMIC_RELEASE);
  // Any action that libc has set has libc's way back from a handler. It sets
  // this one for its first thread, and Oscar has it set that of SIGSEGV.
  if (!Old.Restorer)
    sys(SYS_rt_sigaction, SIGSEGV, nullptr, &Old, sizeof(SignalSet));
  const KernelAction New = {onSignal,
                            SA_SIGINFO | SA_RESTART | SA_ONSTACK | HasRestorer,
                            Old.Restorer, AllSignals};
  sys(SYS_rt_sigaction, InterruptSignal, &New, nullptr, sizeof(SignalSet));
}

long interrupt(ThreadId Target, Interrupt Kind) {
  siginfo_t Info = {};
  Info.si_code = SI_QUEUE;
  Info.si_ptr = static_cast<void *>(&Handlers[size_t(Kind)]);
  return sys(SYS_rt_tgsigqueueinfo, Target.Process, Target.Thread,
             InterruptSignal, &Info);
}

} // namespace backstop::heap
