//===- Start.cpp - Start-up of the process --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Return stacks live in the mirror, so this starts that. Constructors are not
// the only callers: a thread may enter a library before its constructor has
// run.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/Options.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/SplitStackExports.h"
#include "mechanisms/splitstack/Thread.h"
#include "mechanisms/splitstack/Unwind.h"
#include "mechanisms/splitstack/Valgrind.h"
#include "mechanisms/splitstack/signals/KernelStack.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Lock.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/mirror/MirrorExports.h"

using namespace backstop;
using namespace backstop::splitstack;

static void endThread(bool IsLastRound) {
  if (!IsLastRound)
    return restoreProgramStack();
  releaseKernelStack();
  closeStackForValgrind();
}

static void addOwnHooks() {
  addHooks({{hook::ThreadStarted, setUpThread},
            {hook::ThreadEnding, endThread},
            {hook::RecoverRegisters, recoverRegisters},
            {hook::IsOnReturnStack, isInReturnStacks},
            {hook::IdentifyCallSite, identifyCallSite},
            {hook::SetSignalRegister, acceptRegister},
            // The caller's own return stack may be among the slots.
            {hook::RestoringCopy, __backstop_splitstack_suspend_v2}});
}

uintptr_t __backstop_splitstack_start_v3(char **Envp) {
  if (uintptr_t Origin = returnStackOrigin())
    return Origin;
  BACKSTOP_ALWAYS_WRITTEN static Lock Starter;
  SignalSet Mask = os::setSignalMask(AllSignals);
  Lock::Result Result;
  do
    Result = Starter.acquire(ThreadId::current());
  while (Result == Lock::TimedOut);
  if (Result == Lock::Acquired) {
    // Another mechanism may be asking the program for its default options.
    if (!returnStackOrigin() && !isReadingOptions()) {
      __backstop_mirror_start_v2(Envp);
      holdReturnStacks();
      addOwnHooks();
    }
    Starter.release();
  }
  os::setSignalMask(Mask);
  return returnStackOrigin();
}

uintptr_t __backstop_splitstack_mirror_origin_v1() {
  return returnStackOrigin();
}

bool __backstop_splitstack_is_in_mirror_v1(uintptr_t Address) {
  return isInReturnStacks(Address);
}
