//===- Heap.h - One thread's subheap ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each size class has several lanes, and each lane is a bump pointer and a FIFO
// free list. An allocation and a free each pick a lane at random.
//
// The bump pointers leapfrog: the one that is used moves to the first slot that
// none has. So objects that are made in a row lie close, in random order, and
// the processor's prefetcher can follow a program that visits them.
//
// The lists are short. What overflows them becomes available in its bag again,
// where the bump pointers find it in order of address. So a forced bump does
// not grow the heap, and pages can be seen to be idle.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_HEAP_H
#define BACKSTOP_MECHANISMS_FREEGUARD_HEAP_H

#include "mechanisms/freeguard/Access.h"
#include "mechanisms/freeguard/Bag.h"
#include "services/heap/Allocator.h"

namespace backstop::freeguard {

inline void keepStoreOrder() { __atomic_signal_fence(__ATOMIC_RELEASE); }

struct FreeSlot {
  uintptr_t Address;
  Record *Known;
};

struct Lane {
  static constexpr unsigned MaxLength = 16;

  /// Count the slots that have left and entered the free list.
  uint32_t Head, Tail;
  /// This is the bump pointer. Its address is zero only while the class has no
  /// supply.
  FreeSlot Bump;
  FreeSlot List[MaxLength];

  FreeSlot pop() { return List[Head++ % MaxLength]; }
};

/// Holds a heap's state for one slot size. The lanes follow it in memory.
struct alignas(64) SizeClass {
  Canary Secret;
  uint32_t SlotSize;
  /// Each free list holds at most this many slots.
  uint32_t Capacity;
  /// The supply is the set of slots that bump pointers move to. It has a bit
  /// for each, counted from First.
  uint64_t Supply;
  FreeSlot First;
  /// Open lists the bags with an available slot. Newest is the bag that still
  /// has runs to open. Unmapped lists those whose addresses were given back.
  Bag *Open, *Newest, *Unmapped;
  /// Reserved is the size of all bags, and Touched how much of that has ever
  /// been resident.
  size_t Reserved, Touched;

  Lane &lane(size_t Index) { return reinterpret_cast<Lane *>(this + 1)[Index]; }

  /// A bulky class has slots too large for free lists, so each allocation needs
  /// refill(). Its slots are not faulted in ahead, since most of one may never
  /// be touched.
  bool isBulky() const { return !Capacity; }

  /// Puts \p Home on the list of bags that have an available slot.
  void markOpen(Bag &Home) {
    Home.IsOpen = true;
    Home.NextOpen = Open;
    Open = &Home;
  }

  FreeSlot takeSupply() {
    const size_t Index = __builtin_ctzl(Supply);
    Supply &= Supply - 1;
    keepStoreOrder();
    return {First.Address + Index * SlotSize, First.Known + Index};
  }
};

/// A heap belongs to one thread at a time. Other threads call only the
/// functions that say so.
///
/// A fork can stop the quick paths at any store. They keep an order that
/// repair() can mend: a slot is live only while it has its canary and is in no
/// lane.
class Heap {
public:
  /// Needs ArenaMutex. Returns null for lack of memory.
  static Heap *create();

  void reseed() { Rng.seed(); }

  /// Returns the class for an object of \p Size, or null if that needs more
  /// than take() and place().
  SizeClass *quickClass(size_t Size) const {
    return Size <= MaxQuickSize ? QuickClasses[(Size + sizeof(Canary) - 1) / 16]
                                : nullptr;
  }

  /// Returns null for lack of memory.
  SizeClass *classFor(size_t SlotSize) {
    const unsigned Fine = classOf(SlotSize);
    SizeClass *Usual = Classes[usualClass(Fine)];
    if (!Usual)
      return findOrAddClass(usualClass(Fine));
    return UsesFineClasses ? refine(Fine, *Usual) : Usual;
  }

  /// Draws a lane and takes a slot from it. If that needs more supply, returns
  /// false and sets \p Chosen for refill().
  __attribute__((always_inline)) bool take(SizeClass &Class, FreeSlot &Slot,
                                           Lane *&Chosen) {
    const uint64_t Bits = Rng.next();
    Lane &Own = *(Chosen = &Class.lane(Bits & LaneMask));
    if (Own.Head != Own.Tail &&
        __builtin_expect(Bits >> 32 >= BumpThreshold, true)) {
      Slot = Own.pop();
      return true;
    }
    if (__builtin_expect(!Class.Supply, false))
      return false;
    Slot = Own.Bump;
    Own.Bump = Class.takeSupply();
    return true;
  }

  /// Finds a slot after take() has not. Fails for lack of memory.
  bool refill(SizeClass &Class, Lane &Chosen, size_t SlotSize, FreeSlot &Slot);

  static void *place(const SizeClass &Class, FreeSlot Slot, size_t Size,
                     heap::Family From) {
    storeCanary(Slot.Address + Size, Class.Secret);
    keepStoreOrder();
    Slot.Known->store(Record::live(Size, From));
    return reinterpret_cast<void *>(Slot.Address);
  }

  /// Frees a slot that has been checked and whose record is \p Old. Returns a
  /// lane that this has filled, for shorten().
  __attribute__((always_inline)) Lane *put(SizeClass &Class, FreeSlot Slot,
                                           Record Old) {
    Lane &Own = Class.lane(Rng.next() & LaneMask);
    const uint32_t Tail = Own.Tail + 1;
    const bool IsFull = Tail - Own.Head > Class.Capacity;
    Own.List[Own.Tail % Lane::MaxLength] = Slot;
    Slot.Known->store(Old.freed());
    keepStoreOrder();
    // The slot's next object must not show the canary.
    storeCanary(Slot.Address + Old.size(), 0);
    Own.Tail = Tail;
    return __builtin_expect(IsFull, false) ? &Own : nullptr;
  }

  /// Makes the older half of a free list available.
  void shorten(SizeClass &Class, Lane &Full);

  /// Mends the lanes, in a child that lacks the thread that had the heap.
  void repair();

  /// Another thread calls this to hand over a slot whose record it has made
  /// remote.
  void freeRemotely(Bag &Home, size_t Index);
  bool hasRemoteFrees() const {
    return __atomic_load_n(&Pending, __ATOMIC_SEQ_CST);
  }
  void takeBackRemoteFrees();

  /// Another thread calls this to take back the remote frees in the owner's
  /// place. It gives back some of what is then idle, or all of it if \p Trims,
  /// and returns whether it gave back any.
  bool takeBackAsVisitor(bool Trims);

  /// Notes that the thread is about to touch \p Size bytes for the first time.
  /// As much idle memory is given back, so that the process's peak does not
  /// rise.
  void noteGrowth(size_t Size);

  /// Gives back all but \p Keep idle bytes. Returns whether there were more.
  bool trim(size_t Keep);

  /// Gives back all idle memory, and keeps little of what later frees add.
  void trimToMinimum();

  /// Gives back all idle memory, and the addresses of bags that hold no object
  /// and of pages that are in no open run. Returns whether there were
  /// addresses.
  bool unmapEmptyBags();
  /// Another thread calls this to do the same, except for bags in the lanes.
  bool unmapEmptyBagsAsVisitor();

  /// Any thread may call this.
  void addUsage(heap::Usage &Total) const;

private:
  static constexpr size_t MaxQuickSize = 1024 - sizeof(Canary);
  static constexpr size_t FirstAllowance = 2 << 20;
  /// Slots of this size or more are worth taking out of the lanes, to give
  /// their pages back.
  static constexpr size_t MinFlushedSlot = 4 * PageSize;

  SizeClass *findOrAddClass(unsigned Index);
  SizeClass *refine(unsigned Index, SizeClass &Usual);
  SizeClass *addClass(unsigned Index);
  void serve(unsigned Index, SizeClass &Class);
  Bag *addBag(SizeClass &Class);
  bool openRun(SizeClass &Class);
  bool claim(SizeClass &Class);
  void commit(SizeClass &Class, Bag &Home, SlotSet Slots, size_t Prefault);
  void retire(SizeClass &Class, FreeSlot Slot);
  void flush(SizeClass &Class);
  template <typename Function> void forEachRemoteFree(Function Visit);
  void retireRemoteFrees();
  size_t releaseDirty(size_t Wanted);
  size_t release(size_t Wanted, size_t FlushFrom);
  void releaseIfIdle();
  void unmapReleasedBags();
  void makeHoles();
  void unmapUnused();
  size_t idle() const { return Resident - min(Resident, Busy); }

  FastRandom Rng;
  uint64_t LaneMask, BumpThreshold;
  /// This is set for good once addresses have been short.
  bool UsesFineClasses;
  SizeClass *QuickClasses[(MaxQuickSize + sizeof(Canary)) / 16];
  SizeClass *Classes[ClassCount];
  /// For each class that does not exist yet, this counts the bytes lost by
  /// rounding up to another.
  uint32_t Wasted[ClassCount];

  /// These count the bytes of resident pages and of busy slots, as Bag.h
  /// defines them. A bulky slot is busy only while it is live.
  size_t Resident, Busy;
  /// This many bytes may stay idle however few are busy. It grows by what is
  /// given back and then needed again.
  size_t Allowance;
  /// These are the bytes that the latest release could not give back, and those
  /// that were busy then.
  size_t IdleFloor, BusyAtRelease;
  /// Counts the bytes of growth for which no idle memory has been given back
  /// yet.
  size_t Debt;
  /// These count the bytes given back since the latest look for bags to unmap,
  /// and the times that some of a bag has been unmapped.
  size_t RecentlyReleased, UnmapCount;
  /// Lists the bags that may have a page to give back, oldest first.
  Bag *FirstDirty, *LastDirty;
  /// Lists the bags that have not been asked to make holes.
  Bag *Whole;

public:
  BiasedLock Lock;

private:
  alignas(64) Bag *Pending;
  /// Estimates the bytes of remote frees that wait in the Pending bags.
  size_t PendingBytes;

public:
  /// Threads.cpp uses the members below to pass heaps between threads.
  Heap *NextUnowned, *NextOfAll;
  bool IsUnowned;
  /// In a child of fork, a heap whose thread is gone needs repair, since that
  /// thread may have been on a quick path. If it was on a slow path, the heap
  /// is abandoned.
  bool NeedsRepair, IsAbandoned;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_HEAP_H
