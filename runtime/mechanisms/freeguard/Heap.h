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
// A heap that is swept uses no lists. Its freed slots are held, until a sweep
// makes them available.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_HEAP_H
#define BACKSTOP_MECHANISMS_FREEGUARD_HEAP_H

#include "mechanisms/freeguard/Access.h"
#include "mechanisms/freeguard/Bag.h"
#include "mechanisms/freeguard/HeldBytes.h"
#include "services/heap/Allocator.h"

namespace backstop::freeguard {

inline void keepStoreOrder() { __atomic_signal_fence(__ATOMIC_RELEASE); }

/// Keeps the compiler from turning the uses of \p Value into branches.
inline uint64_t opaque(uint64_t Value) {
  asm("" : "+r"(Value));
  return Value;
}

struct FreeSlot {
  uintptr_t Address;
  Record *Known;
};

struct Lane {
  static constexpr unsigned MaxLength = 16;

  /// Count the slots that have left and entered the free list.
  uint32_t Head, Tail;
  FreeSlot Slots[1 + MaxLength];

  /// The bump pointer's address is zero only while the class has no supply.
  FreeSlot &bump() { return Slots[0]; }
  FreeSlot &listed(uint32_t Count) { return Slots[1 + Count % MaxLength]; }
  FreeSlot pop() { return listed(Head++); }
};

/// Holds a heap's state for one slot size. The lanes follow it in memory.
struct alignas(64) SizeClass {
  /// Key and Shift give the seeds of the canaries.
  uint64_t Key;
  uint8_t Shift, Index;
  /// Each free list holds at most this many slots.
  uint16_t Capacity;
  uint32_t SlotSize;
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

  FreeSlot supplied(size_t Bit) const {
    return {First.Address + Bit * SlotSize, First.Known + Bit};
  }

  FreeSlot takeSupply() {
    const size_t Bit = __builtin_ctzl(Supply);
    Supply &= Supply - 1;
    keepStoreOrder();
    return supplied(Bit);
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
    return Size - 1 < MaxQuickSize
               ? QuickClasses[(Size + sizeof(Canary) - 1) / 16]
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

  /// Returns the class for objects of no bytes, or null for lack of memory.
  SizeClass *emptyClass();

  /// Draws a lane and takes a slot from it. If that needs more supply, returns
  /// false and sets \p Chosen for refill().
  __attribute__((always_inline)) bool take(SizeClass &Class, FreeSlot &Slot,
                                           Lane *&Chosen) {
    const uint64_t Bits = Rng.next();
    Lane &Own = *(Chosen = &Class.lane(Bits & LaneMask));
    // No branch could predict whether the lane's list has a slot. So this takes
    // either its first entry or the bump pointer, and overwrites that with the
    // next slot of the supply, which only the bump pointer uses up.
    const uint32_t Head = Own.Head;
    const uint64_t Supply = Class.Supply;
    const uint64_t Pops = (Head != Own.Tail) & (Bits >> 32 >= BumpThreshold);
    if (__builtin_expect(!opaque(Supply | Pops), false))
      return false;
    FreeSlot &Entry = Own.Slots[opaque((1 + Head % Lane::MaxLength) & -Pops)];
    Slot = Entry;
    Own.Head = Head + Pops;
    Class.Supply = Supply & (Supply - 1 + Pops);
    keepStoreOrder();
    Entry = Class.supplied(__builtin_ctzl(Supply | uint64_t(1) << 63));
    return true;
  }

  /// Finds a slot after take() has not. Fails for lack of memory.
  bool refill(SizeClass &Class, Lane &Chosen, size_t SlotSize, FreeSlot &Slot);

  static void *place(const SizeClass &Class, FreeSlot Slot, size_t Size,
                     heap::Family From) {
    storeCanary(Slot.Address + Size,
                canaryAt(seedOf(Slot.Address, Class.Shift, Class.Key), Size));
    keepStoreOrder();
    Slot.Known->store(Record::live(Size, From));
    return reinterpret_cast<void *>(Slot.Address);
  }

  /// Frees a slot that has been checked and whose record is \p Old. It wipes
  /// the canary, and the object from offset \p From on. Returns whether that
  /// has raised heldBytes().
  __attribute__((always_inline)) bool put(Bag &Home, FreeSlot Slot, Record Old,
                                          size_t From) {
    Slot.Known->store(Old.freed());
    keepStoreOrder();
    Home.wipe(Slot.Address, From, Old.size());
    if (!Parameters->Sweeps) {
      enlist(Home.sizeClass(), Slot);
      return false;
    }
    keepStoreOrder();
    Slot.Known->store(Old.held());
    // Counting every free would make threads fight over the counter.
    if ((Uncounted += Home.slotSize()) < 8 * PageSize)
      return false;
    countHeldBytes(Uncounted);
    Uncounted = 0;
    return true;
  }

  /// Puts a slot that has been freed and wiped on a free list.
  __attribute__((always_inline)) void enlist(SizeClass &Class, FreeSlot Slot) {
    Lane &Own = Class.lane(Rng.next() & LaneMask);
    const uint32_t Tail = Own.Tail + 1;
    const bool IsFull = Tail - Own.Head > Class.Capacity;
    Own.listed(Own.Tail) = Slot;
    keepStoreOrder();
    Own.Tail = Tail;
    if (__builtin_expect(IsFull, false))
      shorten(Class, Own);
  }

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

  /// Whether refill() would have to take more memory.
  bool wouldGrow(const SizeClass &Class) {
    const OwnerAccess Access(Lock);
    return !Class.Open || !Class.Open->isNextResident();
  }

  // Held.cpp defines the members for sweeping, which are for the owner or a
  // visitor. Those that return an address have found a stale write in that
  // slot, and have stopped short.

  /// Watches the held slots, for a scan. Returns how many bytes of records that
  /// has taken reading.
  size_t watchHeld();
  void scanObjects(heap::PointerScan &Scan) const;
  /// Makes the held slots available to which the scan has found no pointer.
  uintptr_t releaseUnreferenced();
  /// Gives back the pages that have no live object, and if \p Abandons, the
  /// bags. This needs no scan.
  uintptr_t releaseHeldPages(bool Abandons);
  /// Gives up the bags that only held slots keep. Returns whether there were
  /// any.
  bool abandonHeldBags();
  /// Any thread may call this. It counts the bytes of records that the latest
  /// call of the one above has left.
  size_t recordBytes() const {
    return __atomic_load_n(&RecordBytes, __ATOMIC_RELAXED);
  }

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
  /// Makes the older half of a free list available.
  void shorten(SizeClass &Class, Lane &Full);
  void markDirty(Bag &Home) {
    Home.IsDirty = true;
    Home.NextDirty = nullptr;
    (FirstDirty ? LastDirty->NextDirty : FirstDirty) = &Home;
    LastDirty = &Home;
  }
  void retire(SizeClass &Class, FreeSlot Slot);
  void collectHeld(Bag &Home, bool WatchesAll);
  void flush(SizeClass &Class);
  template <typename Function> void forEachRemoteFree(Function Visit);
  void retireRemoteFrees();
  size_t releaseDirty(size_t Wanted);
  size_t release(size_t Wanted, size_t FlushFrom);
  void releaseIfIdle();
  void unmapBags(bool EvenResident);
  void makeHoles();
  void unmapUnused();
  size_t idle() const { return Resident - min(Resident, Busy); }

  FastRandom Rng;
  uint64_t LaneMask, BumpThreshold;
  /// This is set for good once addresses have been short.
  bool UsesFineClasses;
  /// Counts the held bytes that heldBytes() does not include yet.
  size_t Uncounted;
  SizeClass *QuickClasses[(MaxQuickSize + sizeof(Canary)) / 16];
  SizeClass *Classes[EmptyClass + 1];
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
  /// Whole lists the bags that have not been asked to make holes, and Bags all
  /// that have not been abandoned.
  Bag *Whole, *Bags;
  size_t RecordBytes;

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
