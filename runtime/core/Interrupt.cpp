//===- Interrupt.cpp - Running code in another thread ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/Interrupt.h"
#include "os/Signals.h"
#include "os/Threads.h"

#include <signal.h>

namespace backstop {

using SignalHandler = void (*)(int, siginfo_t *, void *);

static SignalHandler LibcHandler;
/// A signal that interrupt() sends carries the address of its entry here.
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

/// The handler is never removed, because a signal may arrive late.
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

long interrupt(ThreadId Target, Interrupt Kind) {
  siginfo_t Info = {};
  Info.si_code = SI_QUEUE;
  Info.si_ptr = static_cast<void *>(&Handlers[size_t(Kind)]);
  return os::signalThread(Target, InterruptSignal, Info);
}

} // namespace backstop
