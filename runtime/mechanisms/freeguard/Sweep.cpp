//===- Sweep.cpp - Finding unreferenced objects ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Sweep.h"
#include "mechanisms/freeguard/Checks.h"
#include "mechanisms/freeguard/PageMarks.h"
#include "mechanisms/freeguard/Quarantine.h"
#include "mechanisms/freeguard/Threads.h"
#include "os/glibc/Process.h"
#include "services/heap/Fork.h"
#include "services/heap/Pages.h"
#include "services/heap/scan/Roots.h"

using namespace backstop::heap;

namespace backstop::freeguard {

/// This covers the held large objects.
BACKSTOP_SPARSE_TABLE static PageMarks LargeMarks;

static void mark(const uintptr_t *Addresses, size_t Count) {
  for (size_t I = 0; I < Count; ++I) {
    const uintptr_t Address = Addresses[I];
    if (Extent *Found = findExtent(Address); Found && !Found->isLarge())
      static_cast<Bag *>(Found)->mark(Address);
    else
      LargeMarks.mark(Address);
  }
}

static size_t ownBytesAt(uintptr_t Address, const Mapping &In) {
  if (In.Shared)
    return 0;
  if (const Extent *Found = findExtent(Address); Found && !Found->isLarge()) {
    // The bags of an abandoned heap are read as any other memory is, and so are
    // pages that the program has protected.
    const Bag &Home = *static_cast<const Bag *>(Found);
    if (Home.owner().IsAbandoned || (!In.Readable && Home.isOpen(Address)))
      return 0;
    const bool MayHoldOpenPage = !In.Readable && Home.isAccessible();
    return MayHoldOpenPage ? PageSize : Granule - Address % Granule;
  }
  for (size_t Back = 0; Back <= Granule; Back += Granule)
    if (const LargeObject *Large = largeInGranule(Address - Back);
        Large && !Large->IsLive && !Large->IsUnmapped &&
        Address - Large->Mapping < Large->Length)
      return Large->Mapping + Large->Length - Address;
  if (isFence(Address))
    return PageSize;
  if (LargeMarks.mapping().contains(Address))
    return LargeMarks.mapping().End - Address;
  return metadataBytesAt(Address);
}

template <typename Function> static void forEachSweptHeap(Function Visit) {
  for (Heap *Each = firstHeap(); Each; Each = Each->NextOfAll)
    if (!Each->IsAbandoned)
      Visit(*Each);
}

static constexpr char HeapIsChanging[] = "a thread stays within the allocator";

static SweepResult markReferenced(uint64_t Patience) {
  const StoppedWorld World(Patience);
  if (World.failure())
    return {World.failure(), 0};
  bool IsChanging = false;
  forEachSweptHeap([&](Heap &Each) { IsChanging |= Each.Lock.IsChanging; });
  if (IsChanging)
    return {HeapIsChanging, 0};

  PointerScan Scan(LargeMarks.bounds().joined(boundsOfBags()), mark);
  forEachSweptHeap([&](Heap &Each) { Scan.addWork(Each.watchHeld() / 4); });
  const char *Failure =
      scanProcess(Scan, World, ownBytesAt, [](PointerScan &Scan) {
        forEachSweptHeap([&](Heap &Each) { Each.scanObjects(Scan); });
      });
  return {Failure, Scan.work()};
}

static SweepResult sweepOnce(bool (*IsWanted)(), uint64_t Patience) {
  SweepResult Result = {};
  uintptr_t Damaged = 0;
  lockEverything();
  if (IsWanted()) {
    LargeMarks.begin(boundsOfHeldObjects());
    Result = markReferenced(Patience);
    // The other threads run again, but keep off their slow paths.
    if (!Result.Failure) {
      releaseHeldObjects([](Range Own) { return LargeMarks.hasMark(Own); });
      forEachSweptHeap([&](Heap &Each) {
        Damaged = Damaged ? Damaged : Each.releaseUnreferenced();
      });
    }
    LargeMarks.end();
  }
  unlockEverything();
  if (Damaged)
    checkZeroed(Damaged);
  return Result;
}

SweepResult sweep(bool (*IsWanted)(), uint64_t Patience) {
  // A child of vfork shares its memory with threads that it cannot stop.
  if (!libc::isSingleThreaded() && !isHeapProcess())
    return {"the process was not made by fork", 0};
  forEachSweptHeap([](Heap &Each) {
    if (&Each == ThreadHeap)
      Each.takeBackRemoteFrees();
    else if (Each.hasRemoteFrees())
      Each.takeBackAsVisitor(/*Trims=*/false);
  });
  SweepResult Result = sweepOnce(IsWanted, Patience);
  for (unsigned Retries = 3; Retries && Result.Failure == HeapIsChanging;
       --Retries)
    Result = sweepOnce([] { return true; }, Patience);
  fitQuarantineInto(addressSpaceLimit());
  return Result;
}

/// Calls \p Change, unless another thread is changing \p Each.
template <typename Function> static void change(Heap &Each, Function Change) {
  if (&Each == ThreadHeap) {
    const OwnerAccess Access(Each.Lock);
    Change();
  } else if (const VisitorAccess Access(Each.Lock); Access) {
    Change();
  }
}

void releaseHeldPages(bool Abandons) {
  forEachSweptHeap([&](Heap &Each) {
    uintptr_t Damaged = 0;
    change(Each, [&] { Damaged = Each.releaseHeldPages(Abandons); });
    if (Damaged)
      checkZeroed(Damaged);
  });
}

bool abandonHeldBags() {
  releaseHeldPages(/*Abandons=*/false);
  bool Abandoned = false;
  forEachSweptHeap([&](Heap &Each) {
    change(Each, [&] { Abandoned |= Each.abandonHeldBags(); });
  });
  return Abandoned;
}

} // namespace backstop::freeguard
