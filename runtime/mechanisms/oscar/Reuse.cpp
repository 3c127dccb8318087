//===- Reuse.cpp - Finding dead addresses that nothing points to ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Any word that looks like an address in the arena pins the 2 MiB around it.
// The scan reads the roots, and the live small objects through their slabs.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Reuse.h"
#include "core/Print.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/BlockMap.h"
#include "mechanisms/oscar/PageMap.h"
#include "mechanisms/oscar/PauseClaim.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "services/heap/scan/Roots.h"

using namespace backstop::heap;

namespace backstop::oscar {

static NextPass *CurrentPass;

static void pin(const uintptr_t *Addresses, size_t Count) {
  // A pointer may lie just past its object's end.
  for (size_t I = 0; I < Count; ++I) {
    CurrentPass->pin(Addresses[I]);
    CurrentPass->pin(Addresses[I] - 1);
  }
}

static size_t ownBytesAt(uintptr_t Address, const Mapping &In) {
  if (!In.Shared)
    return 0;
  if (wasHandedOut(Address)) {
    Block *Home = entryOf(Address);
    const bool IsAlias =
        isBlock(Home)
            ? Home->backing(Address / PageSize % BlockPages).Source != nullptr
            : Home == tombstone();
    return IsAlias ? BlockSize - Address % BlockSize : 0;
  }
  size_t Own = 0;
  for (Subheap &Each : allSubheaps())
    Each.forEachSlab([&](const Slab &Memory) {
      if (Memory.owner() && Address - Memory.base() < Memory.size())
        Own = Memory.base() + Memory.size() - Address;
    });
  return Own;
}

static void scanHeap(PointerScan &Scan, const Subheap &Own,
                     const PageMap &Tables) {
  for (const View *Each = Own.Views.first(); Each; Each = Each->Next)
    for (uintptr_t At = alignDown(Each->Start, SpanSize); At < Each->End;
         At += SpanSize)
      CurrentPass->pin(At);
  Own.forEachSlab([&](const Slab &Memory) {
    if (Memory.owner())
      Memory.forEachUsedRange(
          [&](uintptr_t Start, size_t Size) { Scan.read(Start, Size); });
    else
      Memory.forEachTouchedPage(
          Tables, [&](uintptr_t Page) { Scan.readPageIfPossible(Page); });
  });
}

static void scanObjects(PointerScan &Scan) {
  PageMap Tables;
  Tables.open();
  for (const Subheap &Each : allSubheaps())
    scanHeap(Scan, Each, Tables);
  Tables.close();
}

static const char *pinReferenced(NextPass &Pass) {
  const StoppedWorld World(30 * Second);
  if (World.failure())
    return World.failure();
  CurrentPass = &Pass;
  PointerScan Scan(Pass.arena().padded(1), pin);
  const char *Failure = scanProcess(Scan, World, ownBytesAt, scanObjects);
  CurrentPass = nullptr;
  return Failure;
}

static const char *restartArena() {
  for (Subheap &Each : allSubheaps())
    Each.flush();
  NextPass Pass;
  if (!Pass)
    return "there is no memory for a scan";
  claimPause();
  const char *Failure = pinReferenced(Pass);
  releasePause();
  if (Failure)
    return Failure;
  verbose(1, "a scan has found %zu MiB of addresses to reuse",
          Pass.begin() >> 20);
  return nullptr;
}

const char *reuseAddresses() {
  const ReentrancyGuard Inside;
  heap::lockEverything();
  const char *Failure = hasRestarted() ? nullptr : restartArena();
  heap::unlockEverything();
  return Failure;
}

} // namespace backstop::oscar
