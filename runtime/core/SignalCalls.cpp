//===- SignalCalls.cpp - Less common calls for signals --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/SignalCalls.h"
#include "core/Faults.h"
#include "os/CallNumbers.h"
#include "os/Peek.h"

using namespace backstop;
using os::KernelAction;

sighandler_t __backstop_sigset_v1(int Signal, sighandler_t Wanted) {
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

int __backstop_sigignore_v1(int Signal) {
  SignalAction Action = {};
  Action.sa_handler = SIG_IGN;
  return __backstop_sigaction_v1(libc::sigaction, Signal, &Action, nullptr);
}

int __backstop_mask_signal_v1(int How, int Signal) {
  sigset_t Changed = {};
  return sigaddset(&Changed, Signal) ? -1 : sigprocmask(How, &Changed, nullptr);
}

int __backstop_change_short_mask_v1(int How, int Mask) {
  sigset_t Changed = {}, Before;
  libc::kernelSet(Changed) = unsigned(Mask);
  return sigprocmask(How, &Changed, &Before) ? -1
                                             : int(libc::kernelSet(Before));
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

long __backstop_sigaction_call_v1(long A, long B, long C, long D) {
  // A program may pass bad arguments on purpose, to see what the kernel says.
  const int Signal = int(A);
  KernelAction Wanted = {}, Unused;
  if (D != sizeof(SignalSet) || Signal == libc::CancelSignal ||
      Signal == libc::SetIdSignal || (B && !peek(B, Wanted)) ||
      (C && !peek(C, Unused)))
    return setErrno(os::callAsAsked(long(os::Call::Sigaction), A, B, C, D));
  SignalAction New = fromSystemCall(Wanted), Old;
  if (__backstop_sigaction_v1(askKernel, Signal, B ? &New : nullptr, &Old))
    return -1;
  if (C)
    *reinterpret_cast<KernelAction *>(C) = toSystemCall(Old);
  return 0;
}
