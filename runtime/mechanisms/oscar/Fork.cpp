//===- Fork.cpp - Giving a child a heap of its own ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In the child, libc touches streams and thread records on the heap before it
// runs any fork handler. So the copy is made at the first fault, if that comes
// first.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Fork.h"
#include "core/Print.h"
#include "mechanisms/oscar/Faults.h"
#include "mechanisms/oscar/Handshake.h"
#include "mechanisms/oscar/Heaps.h"
#include "mechanisms/oscar/Revoke.h"
#include "os/Signals.h"
#include "services/heap/Fork.h"

#include <signal.h>

using namespace backstop;
using namespace backstop::oscar;

namespace {
/// What the forking thread had, and gets back.
struct Saved {
  SignalSet Mask;
  stack_t SignalStack;
  bool HasSignalStack;
  int Errno;
};
} // namespace

/// These belong to the thread that has called lockForFork().
static Saved Before;
static Handshake Copying;
/// A child inherits no page tables for shared memory, so it reads these.
static PageMap ParentsTables;
static bool IsUnderWay;
static thread_local bool IsForking;

bool oscar::isForkUnderWay() { return IsUnderWay; }

static void setSlabsInherited(bool Inherited) {
  for (Heap &Each : allHeaps())
    Each.forEachSlab([&](Slab &Memory) { Memory.setInherited(Inherited); });
}

static bool hasSlabs() {
  bool Found = false;
  for (Heap &Each : allHeaps())
    Each.forEachSlab([&](Slab &) { Found = true; });
  return Found;
}

static bool hasPools() {
  for (const Heap &Each : allHeaps())
    if (Each.PoolSlabs)
      return true;
  return false;
}

static bool isAliased(uintptr_t Address) {
  Block *Home = entryOf(Address);
  return isBlock(Home) && Home->Start == alignDown(Address, BlockSize) &&
         Home->backing(Address / PageSize % BlockPages).Source;
}

bool heap::beforeFork() {
  if (Busy::isThisThread())
    return false;
  const Busy Inside;
  requireOwnHeap();
  watchFaults();
  // Signals come second: a scan that holds the locks needs this thread to stop.
  lockForFork();
  Before.Errno = errno;
  Before.Mask = os::setSignalMask(AllSignals & ~signalBit(SIGSEGV));
  if (isAliased(uintptr_t(__builtin_frame_address(0))))
    fatal("fork-failed",
          "fork is called on a stack that lies in a small heap object, which a "
          "child cannot inherit\nHINT: make the stack %zu KiB or more.",
          MinPrivateSize >> 10);
  // That too may be missing when the child has its first fault.
  stack_t None = {};
  None.ss_flags = SS_DISABLE;
  Before.HasSignalStack =
      !failed(os::changeSignalStack(&None, &Before.SignalStack));
  setSlabsInherited(true);
  // A sandbox that refuses shared memory would refuse the handshake too.
  if (hasSlabs())
    Copying.prepare();
  if (hasPools())
    ParentsTables.open();
  IsForking = IsUnderWay = true;
  // Nothing else tells the parent's handler whether there is a child.
  errno = 0;
  return true;
}

void oscar::takeOverHeap() {
  if (!IsForking)
    fatal(
        "heap-not-inherited",
        "a child has used the heap, but was made without fork handlers, or by "
        "a signal handler that had interrupted the allocator\nHINT: use fork, "
        "vfork or posix_spawn in place of _Fork or clone, and outside signal "
        "handlers.");
  Copying.beginInChild();
  for (Heap &Each : allHeaps())
    Each.forEachSlab([](Slab &Memory) { Memory.separate(ParentsTables); });
  Copying.finishInChild();
  IsUnderWay = false;
  for (Heap &Each : allHeaps())
    for (View *Own = Each.Views.first(); Own; Own = Own->Next)
      restoreView(*Own);
  *Parameters->OwnsHeap = true;
}

static void resume() {
  IsForking = IsUnderWay = false;
  ParentsTables.close();
  const Saved Own = Before;
  if (Own.HasSignalStack)
    os::changeSignalStack(&Own.SignalStack, nullptr);
  if (!errno)
    errno = Own.Errno;
  heap::unlockAfterFork();
  os::setSignalMask(Own.Mask);
}

void heap::afterForkInParent() {
  setSlabsInherited(false);
  Copying.finishInParent(/*HasChild=*/!errno);
  resume();
}

void heap::afterForkInChild() {
  requireOwnHeap();
  resume();
}

/// The heap could not be copied, so the child is like one from _Fork.
void heap::afterUnpreparedFork() {}
