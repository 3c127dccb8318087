//===- OtherCalls.cpp - Less common ways to set a handler -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each is expressed in terms of the stand-ins for sigaction and sigaltstack.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Peek.h"
#include "os/Signals.h"
#include "os/glibc/Signals.h"

using namespace backstop;
using namespace backstop::splitstack;

sighandler_t __backstop_splitstack_sigset_v2(int Signal, sighandler_t Wanted) {
  const bool Holds = Wanted == SIG_HOLD;
  SignalAction New = {}, Old;
  New.sa_handler = Wanted;
  if (__backstop_sigaction_v1(libc::sigaction, Signal, Holds ? nullptr : &New,
                              &Old))
    return SIG_ERR;
  sigset_t Changed = {}, Before;
  libc::kernelSet(Changed) = signalBit(Signal);
  sigprocmask(Holds ? SIG_BLOCK : SIG_UNBLOCK, &Changed, &Before);
  return libc::kernelSet(Before) & signalBit(Signal) ? SIG_HOLD
                                                     : Old.sa_handler;
}

static SignalAction fromSystemCall(const KernelAction &Raw) {
  SignalAction Action = {};
  Action.sa_handler = Raw.Handler;
  Action.sa_flags = int(Raw.Flags);
  Action.sa_restorer = Raw.Restorer;
  libc::kernelSet(Action.sa_mask) = Raw.Mask;
  return Action;
}

static KernelAction toSystemCall(const SignalAction &Action) {
  return {{Action.sa_handler},
          unsigned(Action.sa_flags),
          Action.sa_restorer,
          libc::kernelSet(Action.sa_mask)};
}

/// Unlike libc's, this sigaction keeps the program's own restorer.
static int askKernel(int Signal, const SignalAction *New, SignalAction *Old) {
  KernelAction Wanted = New ? toSystemCall(*New) : KernelAction(),
               Previous = {};
  long Result =
      os::changeSignalAction(Signal, New ? &Wanted : nullptr, &Previous);
  if (Old && !failed(Result))
    *Old = fromSystemCall(Previous);
  return setErrno(Result);
}

long __backstop_splitstack_signal_call_v2(long Number, long A, long B, long C,
                                          long D) {
  if (os::Call(Number) == os::Call::Sigaltstack)
    return __backstop_splitstack_sigaltstack_v2(
        reinterpret_cast<const stack_t *>(A), reinterpret_cast<stack_t *>(B));
  // A program may pass bad arguments on purpose, to see what the kernel says.
  const int Signal = int(A);
  KernelAction Wanted = {}, Unused;
  if (D != sizeof(SignalSet) || Signal == libc::CancelSignal ||
      Signal == libc::SetIdSignal || (B && !peek(B, Wanted)) ||
      (C && !peek(C, Unused)))
    return setErrno(os::callAsAsked(Number, A, B, C, D));
  SignalAction New = fromSystemCall(Wanted), Old;
  if (__backstop_sigaction_v1(askKernel, Signal, B ? &New : nullptr, &Old))
    return -1;
  if (C)
    *reinterpret_cast<KernelAction *>(C) = toSystemCall(Old);
  return 0;
}
