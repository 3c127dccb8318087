//===- Die.cpp - Ending the process ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Ends the process without libc's abort(), which runs the program's SIGABRT
// handler and so lets it jump back into the corrupt program.
//
//===----------------------------------------------------------------------===//

#include "core/Print.h"
#include "core/Sanitizers.h"
#include "core/Settings.h"
#include "os/Lock.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/linux/Syscall.h"

#include <signal.h>

namespace backstop {

static void raiseAbort() {
  ThreadId Self = ThreadId::current();
  sys(SYS_tgkill, Self.Process, Self.Thread, SIGABRT);
  os::setSignalMask(~signalBit(SIGABRT));
  os::setSignalMask(AllSignals);
}

[[noreturn]] static void endProcess() {
  // A callback may have unblocked signals.
  os::setSignalMask(AllSignals);
  if (settings().Started && !options().AbortOnError)
    sys(SYS_exit_group, options().ExitCode);

  const uintptr_t DefaultAction[4] = {};
  if (!failed(sys(SYS_rt_sigaction, SIGABRT, DefaultAction, nullptr,
                  sizeof(SignalSet))))
    raiseAbort();
  // A namespace's first process ignores the signal, and a sandbox may refuse
  // it. This is the status that a shell shows for it.
  sys(SYS_exit_group, 128 + SIGABRT);
  __builtin_trap();
}

static void runDeathCallback() {
  if (settings().DeathCallback) {
    settings().DeathCallback();
  } else if (__sanitizer::Die && __sanitizer::AddDieCallback) {
    // Die() runs the program's callback and then the newest internal one.
    if (__sanitizer::AddDieCallback(endProcess))
      __sanitizer::Die();
  } else if (LLVMFuzzerRunDriver) {
    // libFuzzer gave its callback to a sanitizer in another module. Its signal
    // handler saves the input too, and exits.
    raiseAbort();
  }
}

void die() {
  os::setSignalMask(AllSignals);
  // A process id rather than a flag, since a vfork child shares this memory.
  static long Dying;
  long Pid = sys(SYS_getpid);
  if (__atomic_exchange_n(&Dying, Pid, __ATOMIC_RELAXED) != Pid)
    runDeathCallback();
  endProcess();
}

} // namespace backstop
