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
  /// Its address is zero only while the class has no supply.
  FreeSlot Bump;
  FreeSlot List[MaxLength];

  FreeSlot pop() { return List[Head++ % MaxLength]; }
};

/// Its lanes follow it.
struct alignas(64) SizeClass {
  Canary Secret;
  uint32_t SlotSize;
  /// Of each free list.
  uint32_t Capacity;
  /// The slots that bump pointers move to: one for each bit, counted from
  /// First.
  uint64_t Supply;
  FreeSlot First;
  /// The bags with an available slot, and the one that has runs to open.
  Bag *Open, *Newest;
  /// The size of all bags, and how much of that has ever been touched.
  size_t Reserved, Touched;

  Lane &lane(size_t Index) { return reinterpret_cast<Lane *>(this + 1)[Index]; }

  /// Then it has no free lists, and each allocation needs refill(). Its slots
  /// are not faulted in ahead, since most of one may never be touched.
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

/// Belongs to one thread at a time. Others call only the functions that say so.
///
/// A fork can stop the quick paths at any store. They keep an order that
/// repair() can mend: a slot is live only while it has its canary and is in no
/// lane.
class Heap {
public:
  /// Needs ArenaMutex. Returns null for lack of memory.
  static Heap *create();

  void reseed() { Rng.seed(); }

  /// Null unless take() and place() are all that an object of \p Size needs.
  SizeClass *quickClass(size_t Size) const {
    return Size <= MaxQuickSize ? QuickClasses[(Size + sizeof(Canary) - 1) / 16]
                                : nullptr;
  }

  /// Returns null for lack of memory.
  SizeClass *classFor(size_t SlotSize) {
    SizeClass *Class = Classes[classOf(SlotSize)];
    return Class ? Class : findOrAddClass(classOf(SlotSize));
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

  /// For another thread, to hand over a slot whose record it has made remote.
  void freeRemotely(Bag &Home, size_t Index);
  bool hasRemoteFrees() const {
    return __atomic_load_n(&Pending, __ATOMIC_SEQ_CST);
  }
  void takeBackRemoteFrees();

  /// For another thread. Takes back the remote frees in the owner's place, and
  /// gives back what is then idle: all of it if \p Trims. Returns whether there
  /// was any.
  bool takeBackAsVisitor(bool Trims);

  /// The thread is about to touch \p Size bytes for the first time. Idle memory
  /// pays for that, so that it does not add to the process's peak.
  void noteGrowth(size_t Size);

  /// Gives back all but \p Keep idle bytes. Returns whether there were more.
  bool trim(size_t Keep);

  /// Gives back all idle memory, and keeps little of what later frees add.
  void trimToMinimum();

  /// Gives back the addresses of bags that hold no object. Returns whether
  /// there were any.
  bool unmapEmptyBags();

  /// For any thread.
  void addUsage(heap::Usage &Total) const;

private:
  static constexpr size_t MaxQuickSize = 1024 - sizeof(Canary);
  static constexpr size_t FirstAllowance = 2 << 20;
  /// Slots of this size or more are worth taking out of the lanes, to give
  /// their pages back.
  static constexpr size_t MinFlushedSlot = 4 * PageSize;

  SizeClass *findOrAddClass(unsigned Index);
  SizeClass *addClass(unsigned Index);
  void serve(unsigned Index, SizeClass &Class);
  bool openRun(SizeClass &Class);
  bool claim(SizeClass &Class);
  void commit(SizeClass &Class, Bag &Home, SlotSet Slots, size_t Prefault);
  void retire(SizeClass &Class, FreeSlot Slot);
  void flush(SizeClass &Class);
  template <typename Function> void forEachRemoteFree(Function Visit);
  size_t releaseDirty(size_t Wanted);
  size_t release(size_t Wanted, size_t FlushFrom);
  void releaseIfIdle();
  size_t idle() const { return Resident - min(Resident, Busy); }

  FastRandom Rng;
  uint64_t LaneMask, BumpThreshold;
  SizeClass *QuickClasses[(MaxQuickSize + sizeof(Canary)) / 16];
  SizeClass *Classes[ClassCount];
  /// For a class that does not exist yet, the bytes lost by rounding up.
  uint32_t Wasted[ClassCount];

  /// In bytes, as Bag defines them, but a bulky slot is busy only while live.
  size_t Resident, Busy;
  /// How much may stay idle whatever is busy. It grows by what is given back
  /// and then needed again.
  size_t Allowance;
  /// What the latest release could not give back, and what was busy then.
  size_t IdleFloor, BusyAtRelease;
  /// Growth that no release has paid for.
  size_t Debt;
  /// Oldest first.
  Bag *FirstDirty, *LastDirty;

public:
  BiasedLock Lock;

private:
  alignas(64) Bag *Pending;
  /// An estimate of the bytes that wait there.
  size_t PendingBytes;

public:
  /// For Threads.cpp.
  Heap *NextUnowned, *NextOfAll;
  bool IsUnowned;
  /// A fork has left its thread behind: on a quick path at worst, or on a slow
  /// one.
  bool NeedsRepair, IsAbandoned;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_HEAP_H
