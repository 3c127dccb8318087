//===- Threads.cpp - Which thread has which heap --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Clearing a heap's IsUnowned is what gives the right to use it. In the child
// of a fork, the heaps of the parent's other threads are unowned.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Threads.h"
#include "core/Print.h"
#include "mechanisms/freeguard/Access.h"
#include "os/Threads.h"

#include <pthread.h>

using namespace backstop::heap;

namespace backstop::freeguard {

__thread Heap *ThreadHeap;
static thread_local bool HasExited;

/// Both lists change under ArenaMutex.
static Heap *Unowned, *All;

Heap *firstHeap() { return __atomic_load_n(&All, __ATOMIC_ACQUIRE); }

static bool tryToClaim(Heap &Other) {
  return __atomic_load_n(&Other.IsUnowned, __ATOMIC_SEQ_CST) &&
         __atomic_exchange_n(&Other.IsUnowned, false, __ATOMIC_ACQUIRE);
}

/// A child that only goes on to exec should not pay for the repair.
static void repairIfNeeded(Heap &Own) {
  if (!Own.NeedsRepair)
    return;
  Own.repair();
  Own.NeedsRepair = false;
}

static bool tryToOwn(Heap &Other) {
  if (!tryToClaim(Other))
    return false;
  repairIfNeeded(Other);
  return true;
}

static void disown(Heap &Own) {
  __atomic_store_n(&Own.IsUnowned, true, __ATOMIC_SEQ_CST);
}

static Heap *adoptOrCreate() {
  ScopedLock Lock(ArenaMutex);
  for (Heap **Link = &Unowned; Heap *Old = *Link; Link = &Old->NextUnowned) {
    if (tryToClaim(*Old)) {
      *Link = Old->NextUnowned;
      return Old;
    }
  }
  Heap *New = Heap::create();
  if (New) {
    New->NextOfAll = All;
    __atomic_store_n(&All, New, __ATOMIC_RELEASE);
  }
  return New;
}

/// Gives up the thread's heap. The thread may still allocate and free
/// afterwards.
static void onThreadExit(void *) {
  // This is enough for the next short-lived thread to need no system call.
  constexpr size_t Keep = 1 << 20;
  noteCaller(uintptr_t(__builtin_return_address(0)));
  HeapInUse Last;
  Last.get()->trim(Keep);
  HasExited = true;
  ThreadHeap = nullptr;
}

/// Has onThreadExit() run among this thread's destructors. This may allocate,
/// so the thread's heap must be ready. The first call cannot race with another,
/// because making a second thread allocates.
static void watchThreadExit() {
  static pthread_key_t Key;
  static bool HasKey;
  if (!HasKey && pthread_key_create(&Key, onThreadExit))
    fatal("heap-setup", "no thread-specific key is left for the allocator");
  HasKey = true;
  // If this fails for lack of memory, the thread's heap is merely not reused.
  pthread_setspecific(Key, &Key);
}

Heap *HeapInUse::acquire() {
  Heap *Own = adoptOrCreate();
  if (!Own)
    return nullptr;
  repairIfNeeded(*Own);
  Own->reseed();
  if (!HasExited) {
    ThreadHeap = Own;
    watchThreadExit();
  }
  return Own;
}

/// The latest unowned heaps are adopted first, and only they keep idle memory.
/// Returns the one after those, if any.
static Heap *firstSurplusHeap() {
  constexpr unsigned Kept = 16;
  Heap *Each = Unowned;
  for (unsigned I = 0; Each && I < Kept; ++I)
    Each = Each->NextUnowned;
  return Each;
}

void HeapInUse::giveUp(Heap &Own) {
  Heap *Surplus;
  {
    ScopedLock Lock(ArenaMutex);
    Own.NextUnowned = Unowned;
    Unowned = &Own;
    disown(Own);
    Surplus = firstSurplusHeap();
  }
  takeBackIfUnowned(Own);
  if (Surplus)
    if (const BorrowedHeap Borrowed(*Surplus); Borrowed)
      Surplus->trimToMinimum();
}

BorrowedHeap::BorrowedHeap(Heap &Wanted)
    : Own(tryToOwn(Wanted) ? &Wanted : nullptr) {}

BorrowedHeap::~BorrowedHeap() {
  if (!Own)
    return;
  disown(*Own);
  takeBackIfUnowned(*Own);
}

void takeBackIfUnowned(Heap &Other) {
  // Whoever frees meanwhile finds the heap owned, so look again.
  while (__atomic_load_n(&Other.IsUnowned, __ATOMIC_SEQ_CST) &&
         Other.hasRemoteFrees() && tryToOwn(Other)) {
    Other.takeBackRemoteFrees();
    disown(Other);
  }
}

/// Applies \p Shrink to this thread's heap and to those that no thread has.
static bool shrinkHeaps(bool (*Shrink)(Heap &)) {
  bool Released = ThreadHeap && Shrink(*ThreadHeap);
  for (Heap *Other = firstHeap(); Other; Other = Other->NextOfAll) {
    if (!tryToOwn(*Other))
      continue;
    Released |= Shrink(*Other);
    disown(*Other);
    takeBackIfUnowned(*Other);
  }
  return Released;
}

bool trimHeaps() {
  bool Released = shrinkHeaps([](Heap &Each) { return Each.trim(0); });
  for (Heap *Other = firstHeap(); Other; Other = Other->NextOfAll)
    if (Other->hasRemoteFrees())
      Released |= Other->takeBackAsVisitor(/*Trims=*/true);
  return Released;
}

bool unmapEmptyBags() {
  bool Unmapped = shrinkHeaps([](Heap &Each) { return Each.unmapEmptyBags(); });
  for (Heap *Other = firstHeap(); Other; Other = Other->NextOfAll)
    if (Other != ThreadHeap &&
        !__atomic_load_n(&Other->IsUnowned, __ATOMIC_RELAXED))
      Unmapped |= Other->unmapEmptyBagsAsVisitor();
  return Unmapped;
}

void pauseHeaps() {
  VisitorMutex.acquire();
  __atomic_store_n(&Visited, AllHeaps, __ATOMIC_SEQ_CST);
  // A child can tell which heaps were changing, and leaves those alone. So this
  // needs no barrier, and need not wait for a thread that has been suspended.
  unsigned Pauses = 0;
  for (Heap *Each = firstHeap(); Each; Each = Each->NextOfAll)
    while (Each != ThreadHeap && !Each->IsAbandoned &&
           __atomic_load_n(&Each->Lock.IsChanging, __ATOMIC_ACQUIRE) &&
           ++Pauses < 1000)
      os::sleepFor(50 * Microsecond);
}

void resumeHeaps() {
  __atomic_store_n(&Visited, 0, __ATOMIC_RELEASE);
  VisitorMutex.release();
}

void disownOtherHeaps() {
  Unowned = nullptr;
  for (Heap *Each = All; Each; Each = Each->NextOfAll) {
    if (Each == ThreadHeap)
      continue;
    if (Each->Lock.IsChanging) {
      Each->IsAbandoned = true;
      continue;
    }
    Each->NeedsRepair |= !Each->IsUnowned;
    Each->NextUnowned = Unowned;
    Unowned = Each;
    disown(*Each);
  }
}

void addUsageOfHeaps(Usage &Total) {
  for (Heap *Each = firstHeap(); Each; Each = Each->NextOfAll)
    Each->addUsage(Total);
}

} // namespace backstop::freeguard
