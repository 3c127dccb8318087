//===- Fork.cpp - Giving a child a heap of its own ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In the child, libc touches streams and thread records on the heap before it
// runs any fork handler. So the heap is taken over at the first fault, if that
// comes first.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Fork.h"
#include "core/Print.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/CopyFile.h"
#include "mechanisms/oscar/ForkPause.h"
#include "mechanisms/oscar/ForkState.h"
#include "mechanisms/oscar/PauseClaim.h"
#include "mechanisms/oscar/Poisoner.h"
#include "mechanisms/oscar/Protections.h"
#include "mechanisms/oscar/Revoke.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "os/Threads.h"
#include "services/heap/Fork.h"

namespace backstop::oscar {

/// This belongs to the thread that has called beginFork().
static Protections Rights;
static thread_local bool IsForking, IsUnlocked;

template <typename Function> static void forEachSlab(Function Visit) {
  for (Subheap &Each : allSubheaps())
    Each.forEachSlab(Visit);
}

static bool isInViewOrSlab(uintptr_t Address) {
  bool Found = wasHandedOut(Address);
  forEachSlab(
      [&](Slab &Memory) { Found |= Address - Memory.base() < Memory.size(); });
  return Found;
}

static void copySlabs() {
  bool HasPools = false;
  forEachSlab([&](Slab &Memory) { HasPools |= !Memory.owner(); });
  PageMap Tables;
  Rights.record(isInViewOrSlab);
  if (HasPools) {
    Tables.open();
    Rights.allowReading();
  }
  forEachSlab([&](Slab &Memory) { Memory.makeCopy(Tables); });
  if (HasPools) {
    Rights.restore();
    Tables.close();
  }
}

static bool hasSlabs() {
  bool Found = false;
  forEachSlab([&](Slab &) { Found = true; });
  return Found;
}

static void setForking(bool Value) {
  IsForking = Value;
  setForkUnderWay(Value);
}

void beginFork() {
  claimPause();
  if (hasSlabs()) {
    pauseOtherThreads();
    copySlabs();
    if (!watchForStall(heap::yieldFork))
      resumeOtherThreads();
  }
  setForking(true);
}

static void yieldUnlocked(uint64_t Nanoseconds) {
  endFork();
  os::sleepFor(Nanoseconds);
  beginUnlockedFork();
}

void beginUnlockedFork() {
  claimPause();
  if (!pauseOtherThreads())
    return releasePause();
  copySlabs();
  setForking(true);
  IsUnlocked = true;
  if (!watchForStall(yieldUnlocked))
    endFork();
}

bool isForking() { return IsForking; }

void endFork() {
  if (!IsForking)
    return;
  setForking(false);
  IsUnlocked = false;
  closeCopyFile();
  forEachSlab([](Slab &Memory) { Memory.dropCopy(); });
  Rights.forget();
  resumeOtherThreads();
  releasePause();
}

void takeOverHeap() {
  if (!IsForking)
    fatal("heap-not-inherited",
          "a child has used the heap, but was made behind libc's back, or by a "
          "signal handler that could not stop the other threads\n"
          "HINT: use a function of libc's, such as fork or clone.");
  forEachSlab([](Slab &Memory) { Memory.adoptCopy(); });
  leaveCopyFile();
  setForkUnderWay(false);
  dropInheritedPoisoner();
  for (Subheap &Each : allSubheaps())
    for (View *Own = Each.Views.first(); Own; Own = Own->Next)
      restoreView(*Own,
                  /*WasInterrupted=*/IsUnlocked || ReentrancyGuard::isActive());
  Rights.restore();
  claimHeap();
}

void endForkInChild() {
  if (!IsForking)
    return;
  requireOwnHeap();
  forgetOtherThreads();
  endFork();
}

} // namespace backstop::oscar
