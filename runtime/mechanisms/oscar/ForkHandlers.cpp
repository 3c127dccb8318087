//===- ForkHandlers.cpp - Oscar's fork handlers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The child may fault on its missing heap before its own handler runs. So the
// forking thread is put in a state in which it can take that fault: SIGSEGV is
// unblocked, all other signals are blocked, and no alternate stack is in use.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/ForkHandlers.h"
#include "core/Interrupt.h"
#include "core/Print.h"
#include "mechanisms/oscar/Faults.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/ForkPause.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "os/Signals.h"
#include "services/heap/Fork.h"
#include "services/heap/scan/PendingSignals.h"

using namespace backstop;
using namespace backstop::oscar;

namespace {
/// Holds the state of the forking thread that is restored after the fork.
struct Saved {
  SignalSet Mask, Blocked;
  stack_t SignalStack;
  bool HasSignalStack;
};
} // namespace

static thread_local Saved Before;

static bool isAliased(uintptr_t Address) {
  Block *Home = entryOf(Address);
  return isBlock(Home) && Home->Start == alignDown(Address, BlockSize) &&
         Home->backing(Address / PageSize % BlockPages).Source;
}

static void begin(void (*BeginFork)()) {
  Before.Blocked = heap::signalsToBlock();
  os::changeSignalMask(SIG_BLOCK, &Before.Blocked, &Before.Mask);
  Before.Blocked |= Before.Mask;
  if (isAliased(uintptr_t(__builtin_frame_address(0))))
    fatal("fork-failed",
          "fork is called on a stack that lies in a small heap object, which a "
          "child cannot inherit\nHINT: make the stack %zu KiB or more.",
          MinPrivateSize >> 10);
  // The alternate signal stack may be a small heap object too, which the child
  // lacks at its first fault.
  stack_t None = {};
  None.ss_flags = SS_DISABLE;
  Before.HasSignalStack =
      !failed(os::changeSignalStack(&None, &Before.SignalStack));
  resetStalls();
  BeginFork();
  // The other threads could set handlers until now.
  Before.Blocked |= heap::latestSignalsToBlock();
  os::setSignalMask(Before.Blocked & ~signalBit(SIGSEGV));
}

/// Returns the signal mask that is still to be restored.
static SignalSet end(void (*EndFork)()) {
  os::setSignalMask(Before.Blocked);
  EndFork();
  if (Before.HasSignalStack)
    os::changeSignalStack(&Before.SignalStack, nullptr);
  return Before.Mask;
}

static void endAndUnlock(void (*EndFork)()) {
  const SignalSet Mask = end(EndFork);
  heap::unlockAfterFork();
  os::setSignalMask(Mask);
}

bool heap::beforeFork() {
  if (ReentrancyGuard::isActive())
    return false;
  const ReentrancyGuard Inside;
  requireOwnHeap();
  watchFaults();
  // Signals are blocked only after locking, because a scan that holds the locks
  // needs to stop this thread.
  lockForFork();
  begin(beginFork);
  return true;
}

void heap::afterForkInParent() { endAndUnlock(endFork); }

void heap::afterForkInChild() { endAndUnlock(endForkInChild); }

/// Says that a signal handler has begun a fork without the locks.
static thread_local bool IsUnlocked;

static void beforeUnpreparedFork() {
  if (ownsHeap() && !isForking()) {
    begin(beginUnlockedFork);
    IsUnlocked = true;
    // The timer that watches for a stall needs this.
    const SignalSet Interrupts = signalBit(InterruptSignal);
    os::changeSignalMask(SIG_UNBLOCK, &Interrupts, nullptr);
  }
}

static void endUnpreparedFork(void (*EndFork)()) {
  if (!IsUnlocked)
    return;
  IsUnlocked = false;
  os::setSignalMask(end(EndFork));
}

void heap::afterUnpreparedFork() { endUnpreparedFork(endForkInChild); }

void oscar::watchForks() {
  static constexpr heap::ForkObserver Observer = {
      endFork, beginFork, beforeUnpreparedFork,
      [] { endUnpreparedFork(endFork); }};
  heap::observeForks(Observer);
  heap::registerForkHandlers();
}
