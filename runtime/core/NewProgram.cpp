//===- NewProgram.cpp - What a new program inherits -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "core/NewProgram.h"
#include "core/Faults.h"
#include "core/Hooks.h"
#include "core/KnownThreads.h"
#include "core/Print.h"
#include "core/Rebind.h"
#include "core/Sealed.h"

using namespace backstop;

/// Returns the mask to go back to, or zero.
static SignalSet revealMask() {
  if (!hook::ApparentMask.first())
    return 0;
  SignalSet Mask = 0;
  os::changeSignalMask(SIG_BLOCK, nullptr, &Mask);
  SignalSet Apparent = Mask;
  for (auto *Reveal : hook::ApparentMask)
    Apparent = Reveal(Apparent);
  return Apparent != Mask ? os::setSignalMask(Apparent) : 0;
}

RevealedSignals::RevealedSignals() : Disguised(revealMask()) {
  const os::KernelAction Ignore = {{SIG_IGN}, 0, nullptr, 0};
  for (int Signal = 1; Signal <= LastClaimable; ++Signal)
    // Another thread could need the handler meanwhile.
    if (isSeeminglyIgnored(Signal) && (!isNeeded(Signal) || isOnlyThread()))
      os::changeSignalAction(Signal, &Ignore, &Displaced[Signal]);
}

/// An action that the program has set in the meantime stays.
static void putBack(int Signal, const os::KernelAction &Action) {
  if (os::KernelAction Now = {};
      !os::changeSignalAction(Signal, nullptr, &Now) && Now.Handler == SIG_IGN)
    os::changeSignalAction(Signal, &Action, nullptr);
}

RevealedSignals::~RevealedSignals() {
  for (int Signal = 1; Signal <= LastClaimable; ++Signal)
    if (Displaced[Signal].Handler)
      putBack(Signal, Displaced[Signal]);
  if (Disguised)
    os::setSignalMask(Disguised);
}

// clang-format off
#define FOR_EACH_FUNCTION(X)                                                   \
  X(execve) X(execv) X(execvp) X(execvpe) X(fexecve) X(execveat)               \
  X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(wordexp)
// clang-format on

namespace {
enum Function {
#define NUMBER(Name) Libc_##Name,
  FOR_EACH_FUNCTION(NUMBER)
#undef NUMBER
      FunctionCount
};

/// Each of the functions takes up to six integers or pointers.
using AnyCall = long(long, long, long, long, long, long);

struct Functions {
  AnyCall *Addresses[FunctionCount];
};
} // namespace

BACKSTOP_SEALED_ON_DEMAND static Sealed<Functions> Originals;

template <Function Which>
static long startProgram(long A, long B, long C, long D, long E, long F) {
  const RevealedSignals Inherited;
  return Originals->Addresses[Which](A, B, C, D, E, F);
}

// ListStubs.S leads execl, execlp and execle to these, with the arguments after
// the first as an array.
#pragma GCC visibility push(hidden)
extern "C" {
AnyCall __backstop_execl, __backstop_execlp, __backstop_execle;

long __backstop_execl_array(long Path, long *List) {
  return startProgram<Libc_execv>(Path, long(List), 0, 0, 0, 0);
}

long __backstop_execlp_array(long File, long *List) {
  return startProgram<Libc_execvp>(File, long(List), 0, 0, 0, 0);
}

long __backstop_execle_array(long Path, long *List) {
  const long *Environment = List;
  while (*Environment++)
    continue;
  return startProgram<Libc_execve>(Path, long(List), *Environment, 0, 0, 0);
}
}
#pragma GCC visibility pop

void backstop::standInForProgramStarts() {
  static bool IsDone;
  if (__atomic_exchange_n(&IsDone, true, __ATOMIC_RELAXED))
    return;
  const ModuleWalk Walk = chooseModuleWalk();
  const Exports Libc = Exports::ofLibc(Walk);
  if (!Libc)
    return;
#define ENTRY(Name) {#Name, uintptr_t(startProgram<Libc_##Name>)},
  StandIn List[] = {
      FOR_EACH_FUNCTION(ENTRY){"execl", uintptr_t(__backstop_execl)},
      {"execlp", uintptr_t(__backstop_execlp)},
      {"execle", uintptr_t(__backstop_execle)}};
#undef ENTRY
  Functions &Found = Originals.unseal();
  for (size_t I = 0; I < FunctionCount; ++I)
    Found.Addresses[I] =
        reinterpret_cast<AnyCall *>(Libc.addressOf(List[I].Name));
  Originals.seal();
  if (const long Error =
          rebindAtAnyTime(Libc, List, sizeof(List) / sizeof(*List), Walk))
    verbose(1, "libc's ways to start a program cannot be changed: %s",
            describeError(Error));
}
