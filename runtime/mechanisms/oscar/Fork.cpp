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
#include "mechanisms/oscar/Poisoner.h"
#include "mechanisms/oscar/Protections.h"
#include "mechanisms/oscar/Revoke.h"
#include "mechanisms/oscar/SubheapTable.h"

namespace backstop::oscar {

/// This belongs to the thread that has called beginFork().
static Protections Rights;
static thread_local bool IsForking;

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

static void copySlabs(bool HasPools) {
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

void beginFork() {
  bool HasSlabs = false, HasPools = false;
  forEachSlab([&](Slab &Memory) {
    HasSlabs = true;
    HasPools |= !Memory.owner();
  });
  if (HasSlabs) {
    pauseOtherThreads();
    copySlabs(HasPools);
    watchForStall();
  }
  IsForking = true;
  setForkUnderWay(true);
}

bool isForking() { return IsForking; }

void endFork() {
  IsForking = false;
  setForkUnderWay(false);
  closeCopyFile();
  resumeOtherThreads();
  forEachSlab([](Slab &Memory) { Memory.dropCopy(); });
  Rights.forget();
}

void takeOverHeap() {
  if (!IsForking)
    fatal("heap-not-inherited",
          "a child has used the heap, but was made behind libc's back, or by a "
          "signal handler that had interrupted the allocator among threads\n"
          "HINT: use a function of libc's, such as fork, clone or syscall, and "
          "outside signal handlers.");
  forEachSlab([](Slab &Memory) { Memory.adoptCopy(); });
  closeCopyFile();
  setForkUnderWay(false);
  dropInheritedPoisoner();
  for (Subheap &Each : allSubheaps())
    for (View *Own = Each.Views.first(); Own; Own = Own->Next)
      restoreView(*Own, /*WasInterrupted=*/ReentrancyGuard::isActive());
  Rights.restore();
  claimHeap();
}

void endForkInChild() {
  requireOwnHeap();
  forgetOtherThreads();
  endFork();
}

} // namespace backstop::oscar
