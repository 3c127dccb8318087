//===- Start.cpp - Start-up of the relay ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A protected executable starts the relay before any constructor runs. In any
// other process the first protected library does, from its constructor.
//
//===----------------------------------------------------------------------===//

#include "core/Exports.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/Thread.h"
#include "mechanisms/splitstack/signals/Rebind.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/glibc/Process.h"

using namespace backstop;
using namespace backstop::splitstack;

BACKSTOP_SEALED_AT_START_UP RelayState splitstack::__backstop_relay_state;
BACKSTOP_ALWAYS_WRITTEN Lock splitstack::RelayWriter;

/// All namespaces share the handlers, which the program sets through its own
/// libc. If that is rebound already, they have a relay.
static void takeOverHandlers() {
  if (const Exports Host = findHostLibc()) {
    if (isRebound(Host))
      return;
    rebindHostFunctions(Host);
  }
  relayHandlers();
}

void __backstop_splitstack_start_signals_v2(const ExecutableInfo *Executable) {
  prefault(&__backstop_relay_state);
  if (relay().Origin)
    return;
  int Error = errno;
  const Exports Libc = Exports::ofLibc();
  // Another copy of the runtime may have come first.
  const bool IsFirst = !isRebound(Libc);
  changeState([&](RelayState &State) {
    State.Origin = returnStackOrigin();
    State.CheckedJump =
        reinterpret_cast<JumpFunction *>(Libc.addressOf("__longjmp_chk"));
    State.SystemCall =
        reinterpret_cast<SystemCallFunction *>(Libc.addressOf("syscall"));
    State.FindObject = reinterpret_cast<decltype(State.FindObject)>(
        Libc.addressOf(libc::FindObjectName));
    if (Executable) {
      State.Guarded = {Executable->CodeStart, Executable->CodeEnd};
      if (Executable->CheckedJump)
        State.CheckedJump = Executable->CheckedJump;
    }
  });
  if (IsFirst)
    relayLaterHandlers();
  // An executable has its interposers to fall back on.
  if (!IsFirst || rebindSignalFunctions(Libc) || Executable) {
    changeState([](RelayState &State) { State.IsActive = true; });
    if (IsFirst) {
      takeOverHandlers();
      addHooks({{hook::MakeSignalCall, __backstop_splitstack_signal_call_v2}});
    }
  }
  setUpThread();
  errno = Error;
}
