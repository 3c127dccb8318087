//===- DirectFork.cpp - A fork without fork handlers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/DirectFork.h"
#include "core/Interrupt.h"
#include "mechanisms/oscar/CopyFile.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/ForkHandlers.h"
#include "mechanisms/oscar/ForkState.h"
#include "os/CallNumbers.h"
#include "os/glibc/Process.h"
#include "os/x86_64/Segment.h"
#include "services/heap/Fork.h"
#include "services/heap/scan/PendingSignals.h"

namespace backstop::oscar {

/// Returns those of \p Signals that were not blocked before.
static SignalSet block(SignalSet Signals) {
  SignalSet Old = 0;
  os::changeSignalMask(SIG_BLOCK, &Signals, &Old);
  return Signals & ~Old;
}

static void unblock(SignalSet Signals) {
  if (Signals)
    os::changeSignalMask(SIG_UNBLOCK, &Signals, nullptr);
}

bool DirectFork::prepare(uint64_t &Flags, uintptr_t ThreadPointer) {
  if (isForking() || !ownsHeap())
    return false;
  watchForks();
  // The other threads must not stay stopped while this one waits for the child.
  // The kernel would run no handler during that wait.
  if (!libc::isSingleThreaded() && Parameters->CanAlias && Wait.takeOver(Flags))
    BlockedForWait = block(heap::handledSignals());
  // The child's handler needs the caller's thread-local data.
  SetsPointer = os::takeThreadPointerFlag(Flags);
  ChildsPointer = ThreadPointer;
  setChildSharesDescriptors(os::sharesDescriptors(Flags));
  heap::prepareFork();
  // A fork that yields closes the file that such a child may need.
  if (childSharesDescriptors())
    BlockedForCall = block(signalBit(InterruptSignal));
  return true;
}

void DirectFork::finishInChild() const {
  Wait.startInChild();
  unblock(BlockedForCall);
  heap::resumeChild();
  setChildSharesDescriptors(false);
  unblock(BlockedForWait);
  if (SetsPointer)
    os::setThreadPointer(ChildsPointer);
}

void DirectFork::finishInParent(bool HasChild) const {
  if (HasChild && childSharesDescriptors() && isForking())
    awaitChildOnCopyFile();
  unblock(BlockedForCall);
  heap::resumeParent();
  setChildSharesDescriptors(false);
  Wait.finishInParent(HasChild);
  unblock(BlockedForWait);
}

} // namespace backstop::oscar
