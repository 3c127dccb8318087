//===- Rebind.cpp - Stand in for libc's signal functions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/signals/Rebind.h"
#include "core/Faults.h"
#include "core/Print.h"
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

static long makeSystemCall(long Number, long A, long B, long C, long D, long E,
                           long F) {
  if (splitstack::setsUpSignals(Number))
    return __backstop_splitstack_signal_call_v2(Number, A, B, C, D);
  [[clang::musttail]] return splitstack::relay().SystemCall(Number, A, B, C, D,
                                                            E, F);
}

bool splitstack::isRebound(const Exports &Libc) {
  const uintptr_t Function = Libc.addressOf("sigaction");
  return Function && !Libc.segmentOf(reinterpret_cast<void *>(Function));
}

namespace {
struct StandIn {
  const char *Name;
  uintptr_t Address;
  /// libc's own function.
  uintptr_t Original = 0;
};
} // namespace

/// Changes the references that the loader has already bound.
template <size_t Count>
static long rebind(const Exports &Module, const StandIn (&StandIns)[Count]) {
  long Error = 0;
  Module.forEachReference([&](const char *Name, uintptr_t Place) {
    if (Place % sizeof(uintptr_t))
      return;
    uintptr_t &Word = *reinterpret_cast<uintptr_t *>(Place);
    for (const StandIn &Each : StandIns)
      if (!Error && Word && Word == Each.Original &&
          stringsEqual(Name, Each.Name))
        Error = Module.overwrite(Word, Each.Address);
  });
  return Error;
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
      {"sigset", uintptr_t(__backstop_splitstack_sigset_v2)},
      {"syscall", uintptr_t(makeSystemCall)},
      {"siginterrupt", uintptr_t(setInterruption)}};
  Exports::Redirection Changes[sizeof(StandIns) / sizeof(*StandIns)];
  size_t Count = 0;
  for (StandIn &Each : StandIns)
    if (Elf64_Sym *Symbol = Libc.find(Each.Name)) {
      Each.Original = Libc.bias() + Symbol->st_value;
      Changes[Count++] = {Symbol, Each.Address};
    }
  long Error = Libc.redirect(Changes, Count);
  if (!Error)
    Exports::firstWhere([&](const Exports &Module) {
      return (Error = rebind(Module, StandIns)) != 0;
    });
  if (Error)
    warn("some signal handlers will run on the return stack, because libc's "
         "symbols cannot be changed: %s",
         describeError(Error));
  return !Error;
}
