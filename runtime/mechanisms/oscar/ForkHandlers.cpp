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

#include "core/Print.h"
#include "mechanisms/oscar/Faults.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "os/Signals.h"
#include "services/heap/Fork.h"

using namespace backstop;
using namespace backstop::oscar;

namespace {
/// Holds the state of the forking thread that is restored after the fork.
struct Saved {
  SignalSet Mask;
  stack_t SignalStack;
  bool HasSignalStack;
  int Errno;
};
} // namespace

/// Only the thread that has called lockForFork() uses this.
static Saved Before;

static bool isAliased(uintptr_t Address) {
  Block *Home = entryOf(Address);
  return isBlock(Home) && Home->Start == alignDown(Address, BlockSize) &&
         Home->backing(Address / PageSize % BlockPages).Source;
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
  Before.Errno = errno;
  Before.Mask = os::setSignalMask(AllSignals & ~signalBit(SIGSEGV));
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
  beginFork();
  // Nothing else tells the parent's handler whether there is a child.
  errno = 0;
  return true;
}

static void resume() {
  endFork();
  const Saved Own = Before;
  if (Own.HasSignalStack)
    os::changeSignalStack(&Own.SignalStack, nullptr);
  if (!errno)
    errno = Own.Errno;
  heap::unlockAfterFork();
  os::setSignalMask(Own.Mask);
}

void heap::afterForkInParent() {
  awaitChildCopy(/*HasChild=*/!errno);
  resume();
}

void heap::afterForkInChild() {
  requireOwnHeap();
  resume();
}

/// The heap could not be copied, so the child is like one from _Fork.
void heap::afterUnpreparedFork() {}
