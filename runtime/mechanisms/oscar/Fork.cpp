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
#include "mechanisms/oscar/ForkState.h"
#include "mechanisms/oscar/Handshake.h"
#include "mechanisms/oscar/Poisoner.h"
#include "mechanisms/oscar/Revoke.h"
#include "mechanisms/oscar/SubheapTable.h"

namespace backstop::oscar {

// These belong to the thread that has called beginFork().
static Handshake Copying;
/// A child inherits no page tables for shared memory, so it reads its parent's.
static PageMap ParentsTables;
static thread_local bool IsForking;

static void setSlabsInherited(bool Inherited) {
  for (Subheap &Each : allSubheaps())
    Each.forEachSlab([&](Slab &Memory) { Memory.setInherited(Inherited); });
}

static bool hasSlabs() {
  bool Found = false;
  for (Subheap &Each : allSubheaps())
    Each.forEachSlab([&](Slab &) { Found = true; });
  return Found;
}

static bool hasPools() {
  for (const Subheap &Each : allSubheaps())
    if (Each.PoolSlabs)
      return true;
  return false;
}

void beginFork() {
  setSlabsInherited(true);
  // A sandbox that refuses shared memory would refuse the handshake too.
  if (hasSlabs())
    Copying.prepare();
  if (hasPools())
    ParentsTables.open();
  IsForking = true;
  setForkUnderWay(true);
}

void awaitChildCopy(bool HasChild) {
  setSlabsInherited(false);
  Copying.finishInParent(HasChild);
}

void takeOverHeap() {
  if (!IsForking)
    fatal(
        "heap-not-inherited",
        "a child has used the heap, but was made without fork handlers, or by "
        "a signal handler that had interrupted the allocator\nHINT: use fork, "
        "vfork or posix_spawn in place of _Fork or clone, and outside signal "
        "handlers.");
  Copying.beginInChild();
  for (Subheap &Each : allSubheaps())
    Each.forEachSlab([](Slab &Memory) { Memory.separate(ParentsTables); });
  Copying.finishInChild();
  setForkUnderWay(false);
  dropInheritedPoisoner();
  for (Subheap &Each : allSubheaps())
    for (View *Own = Each.Views.first(); Own; Own = Own->Next)
      restoreView(*Own);
  claimHeap();
}

void endFork() {
  IsForking = false;
  setForkUnderWay(false);
  ParentsTables.close();
}

} // namespace backstop::oscar
