//===- Rebind.cpp - Stand in for libc's signal functions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/signals/Rebind.h"
#include "core/Faults.h"
#include "core/Module.h"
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

/// Calls \p Function for a caller whose libc is not the runtime's.
template <auto Function, typename Result, typename... Args>
static Result passError(Args... Values) {
  const int Saved = errno;
  errno = 0;
  const Result Outcome = Function(Values...);
  if (errno)
    *splitstack::relay().Host.ErrorLocation() = errno;
  errno = Saved;
  return Outcome;
}

template <bool IsForHost, auto Function, typename Result, typename... Args>
static constexpr auto *chooseEntry(Result (*)(Args...)) {
  return IsForHost ? passError<Function, Result, Args...> : Function;
}

template <bool IsForHost, auto Function>
static constexpr auto *Entry = chooseEntry<IsForHost, Function>(Function);

template <bool IsForHost>
static long makeSystemCall(long Number, long A, long B, long C, long D, long E,
                           long F) {
  if (splitstack::setsUpSignals(Number))
    return Entry<IsForHost, __backstop_splitstack_signal_call_v2>(Number, A, B,
                                                                  C, D);
  const splitstack::RelayState &State = splitstack::relay();
  auto *Next = IsForHost ? State.Host.SystemCall : State.SystemCall;
  [[clang::musttail]] return Next(Number, A, B, C, D, E, F);
}

bool splitstack::isRebound(const Exports &Libc) {
  // No other part of the runtime stands in for this one.
  const uintptr_t Function = Libc.addressOf("siginterrupt");
  return Function && !Libc.segmentOf(reinterpret_cast<void *>(Function));
}

template <bool IsForHost> static bool rebindIn(const Exports &Libc) {
  // The runtime itself reaches libc through libc::sigaction.
#define ENTRY(Function) uintptr_t(Entry<IsForHost, Function>)
  StandIn StandIns[] = {
      {"sigaltstack", ENTRY(__backstop_splitstack_sigaltstack_v2)},
      {"__longjmp_chk", uintptr_t(__backstop_splitstack_checked_jump_v1)},
      {"sigaction", ENTRY(setAction)},
      {"signal", ENTRY(setHandler)},
      {"bsd_signal", ENTRY(setHandler)},
      {"ssignal", ENTRY(setHandler)},
      {"sysv_signal", ENTRY(__backstop_sysv_signal_v1)},
      {"__sysv_signal", ENTRY(__backstop_sysv_signal_v1)},
      {"sigset", ENTRY(__backstop_sigset_v1)},
      {"syscall", uintptr_t(makeSystemCall<IsForHost>)},
      {"siginterrupt", ENTRY(setInterruption)}};
#undef ENTRY
  constexpr size_t Count = sizeof(StandIns) / sizeof(*StandIns);
  const long Error =
      IsForHost ? rebindAtAnyTime(Libc, StandIns, Count, Module::iterate)
                : rebind(Libc, StandIns, Count);
  if (Error)
    warn("some signal handlers will run on the return stack, because libc's "
         "symbols cannot be changed: %s",
         describeError(Error));
  return !Error;
}

bool splitstack::rebindSignalFunctions(const Exports &Libc) {
  return Libc && rebindIn</*IsForHost=*/false>(Libc);
}

Exports splitstack::findHostLibc() {
  // The executable, which has no path, leads the first namespace. In any other,
  // a constructor's caller keeps the loader from changing its lists.
  const bool IsApart = *Exports::firstWhere([](auto &) { return true; }).path();
  return IsApart ? Exports::ofLibc(Module::iterate) : Exports();
}

void splitstack::rebindHostFunctions(const Exports &Libc) {
  // A runtime in that namespace may rely on a stand-in of its own.
  if (!Libc.segmentOf(reinterpret_cast<void *>(Libc.addressOf("sigaction"))))
    return;
  changeState([&](RelayState &State) {
    State.Host.SystemCall =
        reinterpret_cast<SystemCallFunction *>(Libc.addressOf("syscall"));
    State.Host.ErrorLocation =
        reinterpret_cast<int *(*)()>(Libc.addressOf("__errno_location"));
  });
  rebindIn</*IsForHost=*/true>(Libc);
}
