//===- Rebind.cpp - Stand in for libc's signal functions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/signals/Rebind.h"
#include "core/Faults.h"
#include "core/Print.h"
#include "core/Rebind.h"
#include "core/SignalCalls.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/glibc/Signals.h"

using namespace backstop;

static int setAction(int Signal, const SignalAction *New, SignalAction *Old) {
  return __backstop_sigaction_v1(libc::sigaction, Signal, New, Old);
}

static sighandler_t setHandler(int Signal, sighandler_t Handler) {
  return __backstop_signal_v1(nullptr, Signal, Handler);
}

static int setInterruption(int Signal, int Interrupts) {
  return __backstop_siginterrupt_v1(Signal, Interrupts);
}

long __backstop_splitstack_signal_call_v2(long Number, long A, long B, long C,
                                          long D) {
  if (os::Call(Number) == os::Call::Sigaltstack)
    return __backstop_splitstack_sigaltstack_v2(
        reinterpret_cast<const stack_t *>(A), reinterpret_cast<stack_t *>(B));
  return __backstop_sigaction_call_v1(A, B, C, D);
}

static long makeSystemCall(long Number, long A, long B, long C, long D, long E,
                           long F) {
  if (splitstack::setsUpSignals(Number))
    return __backstop_splitstack_signal_call_v2(Number, A, B, C, D);
  [[clang::musttail]] return splitstack::relay().SystemCall(Number, A, B, C, D,
                                                            E, F);
}

bool splitstack::isRebound(const Exports &Libc) {
  // No other part of the runtime stands in for this one.
  const uintptr_t Function = Libc.addressOf("siginterrupt");
  return Function && !Libc.segmentOf(reinterpret_cast<void *>(Function));
}

bool splitstack::rebindSignalFunctions(const Exports &Libc) {
  if (!Libc)
    return false;
  // The runtime itself reaches libc through libc::sigaction.
  StandIn StandIns[] = {
      {"sigaltstack", uintptr_t(__backstop_splitstack_sigaltstack_v2)},
      {"__longjmp_chk", uintptr_t(__backstop_splitstack_checked_jump_v1)},
      {"sigaction", uintptr_t(setAction)},
      {"signal", uintptr_t(setHandler)},
      {"bsd_signal", uintptr_t(setHandler)},
      {"ssignal", uintptr_t(setHandler)},
      {"sysv_signal", uintptr_t(__backstop_sysv_signal_v1)},
      {"__sysv_signal", uintptr_t(__backstop_sysv_signal_v1)},
      {"sigset", uintptr_t(__backstop_sigset_v1)},
      {"syscall", uintptr_t(makeSystemCall)},
      {"siginterrupt", uintptr_t(setInterruption)}};
  const long Error =
      rebind(Libc, StandIns, sizeof(StandIns) / sizeof(*StandIns));
  if (Error)
    warn("some signal handlers will run on the return stack, because libc's "
         "symbols cannot be changed: %s",
         describeError(Error));
  return !Error;
}
