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

#include "core/Hooks.h"
#include "core/Print.h"
#include "core/Sanitizers.h"
#include "core/Settings.h"
#include "os/Lock.h"
#include "os/Process.h"
#include "os/Signals.h"
#include "os/Threads.h"

#include <signal.h>

namespace backstop {

static void raiseAbort() {
  ThreadId Self = ThreadId::current();
  os::signalThread(Self, SIGABRT);
  os::setSignalMask(~signalBit(SIGABRT));
  os::setSignalMask(AllSignals);
}

[[noreturn]] static void endProcess() {
  // A callback may have unblocked signals.
  os::setSignalMask(AllSignals);
  if (settings().Started && !options().AbortOnError)
    os::exitProcess(options().ExitCode);

  for (auto *Run : hook::DumpingCore)
    Run();
  if (!failed(os::restoreDefaultAction(SIGABRT)))
    raiseAbort();
  // A namespace's first process ignores the signal, and a sandbox may refuse
  // it. This is the status that a shell shows for it.
  os::exitProcess(128 + SIGABRT);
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
  long Pid = os::processId();
  if (__atomic_exchange_n(&Dying, Pid, __ATOMIC_RELAXED) != Pid)
    runDeathCallback();
  endProcess();
}

} // namespace backstop
