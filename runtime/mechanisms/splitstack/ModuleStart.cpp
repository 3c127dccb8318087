//===- ModuleStart.cpp - Start-up of a module -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Copies the mirror's origin into the module's own page, and seals that. Every
// protected object lists the constructor in .init_array.
//
//===----------------------------------------------------------------------===//

#include "core/Sealed.h"
#include "core/StartUp.h"
#include "mechanisms/splitstack/Module.h"
#include "mechanisms/splitstack/signals/RelayExports.h"
#include "os/Lock.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/mirror/Module.h"

#include <signal.h>

using namespace backstop;
using namespace backstop::splitstack;

BACKSTOP_ALWAYS_WRITTEN static Lock Writer;

Update::Update() {
  os::changeSignalMask(SIG_SETMASK, &AllSignals, &Mask);
  while (Writer.acquire(ThreadId::current()) == Lock::TimedOut)
    continue;
  if (State.Ready)
    setModulePagesWritable(&State, sizeof(State), true);
}

Update::~Update() {
  if (State.Ready)
    setModulePagesWritable(&State, sizeof(State), false);
  Writer.release();
  os::changeSignalMask(SIG_SETMASK, &Mask, nullptr);
}

void splitstack::startModule(char **Envp) {
  if (State.Ready)
    return;
  uintptr_t Origin = __backstop_splitstack_start_v3(Envp);
  if (!Origin)
    return;
  const intptr_t Thread = enterMirror(/*IsRelocated=*/true);
  Update Alone;
  State.Origin = Origin - BACKSTOP_SKEW;
  State.Thread = Thread;
  if (setBounds)
    setBounds();
  __atomic_store_n(&State.Ready, true, __ATOMIC_RELEASE);
  keepRelocationResolver();
}

BACKSTOP_START_UP_STEP(MirrorUsers, startSplitStack) {
  obtainEarly(/*PrefersWhole=*/true);
  startModule(Envp);
}

void splitstack::runConstructor(char **Envp) {
  startModule(Envp);
  if (!State.Ready || State.HasRunConstructor)
    return;
  __backstop_splitstack_start_signals_v2(nullptr);
  const Range Unwinder = findUnwinder();
  Update Alone;
  State.Unwinder = Unwinder;
  State.HasRunConstructor = true;
}

extern "C" void __backstop_splitstack_init_v2(int, char **, char **Envp) {
  runConstructor(Envp);
}
