//===- Bag.h - Slots of one size for one heap -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A bag's pages hold objects and canaries, and nothing else. Its slots are
// opened in runs of random length, each of which ends at a guard page. When
// addresses are short, only the open runs are mapped (see Holes.cpp).
//
// An opened slot is available, or held for a sweep, or else busy: live, on a
// free list, or at a bump pointer. A slot's front canary lies just before it,
// so a run begins eight bytes before its first slot.
//
// Only the thread that has the bag's heap, or a visitor, may call the functions
// that change it, unless they say otherwise.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_BAG_H
#define BACKSTOP_MECHANISMS_FREEGUARD_BAG_H

#include "mechanisms/freeguard/Arena.h"
#include "mechanisms/freeguard/Canary.h"
#include "mechanisms/freeguard/ExtentMap.h"
#include "mechanisms/freeguard/FastRandom.h"
#include "mechanisms/freeguard/Record.h"
#include "mechanisms/freeguard/Zeroing.h"

namespace backstop::heap {
class PointerScan;
} // namespace backstop::heap

namespace backstop::freeguard {

class Heap;
struct SizeClass;

/// Names some of the 64 slots from First on.
struct SlotSet {
  size_t First;
  uint64_t Mask;
};

/// Counts the bytes that have become resident.
struct Growth {
  size_t Fresh = 0;  ///< These were never resident before.
  size_t Reused = 0; ///< These had been given back.
};

class Bag : public Extent {
public:
  /// Makes a bag of about \p Size bytes, or returns null.
  static Bag *create(Heap &Owner, SizeClass &Class, unsigned ClassIndex,
                     uint64_t Key, size_t Size, FastRandom &Rng);

  /// Returns slotCount() or more unless \p Address is the start of a slot. This
  /// is exact division: multiplying by the inverse of the divisor's odd part
  /// and rotating turns any remainder into high bits.
  size_t indexOf(uintptr_t Address) const {
    uint64_t Product = (Address - Start) * Inverse;
    return Product >> Shift | Product << (-Shift & 63);
  }
  uintptr_t slot(size_t Index) const { return Start + Index * SlotSize; }
  size_t slotCount() const { return SlotCount; }
  size_t slotSize() const { return SlotSize; }
  size_t size() const { return PageCount * PageSize; }
  SizeClass &sizeClass() const { return *Class; }
  Heap &owner() const { return *Owner; }
  /// The slots of objects of no bytes are inaccessible, and have no canaries.
  bool isAccessible() const { return IsAccessible; }

  uint64_t seedOf(uintptr_t Slot) const {
    return freeguard::seedOf(Slot, Shift, Key);
  }
  /// Returns what the seed grows by from one slot to the next.
  uint64_t seedStep() const { return SeedStep; }

  /// Returns how many bytes at the start of its slot an object of \p Size and
  /// its canary take, without the next slot's front canary.
  size_t usedBytes(size_t Size) const {
    return min(Size + sizeof(Canary), SlotSize - sizeof(Canary));
  }
  /// The quick path wipes objects that use up to this many bytes, and then puts
  /// them on a free list.
  size_t inlineWipeLimit() const { return InlineWipeLimit; }
  /// Zeroes the used bytes of \p Slot from offset \p From on.
  void wipe(uintptr_t Slot, size_t From, size_t Size) const {
    const size_t Length = usedBytes(Size) - From;
    if (!IsAccessible)
      return;
    if (Length >= sizeof(Canary) && Length <= MaxInlineWipe)
      wipeInline(Slot + From, Length);
    else
      freeguard::wipe(Slot + From, Length);
  }

  /// Returns the slots' records. DefaultNeighbors unused ones lie on each side,
  /// so that a check of neighbours needs no bounds.
  Record *records() const { return Records; }

  /// Returns the live object that contains \p Address, if any. Any thread may
  /// call this.
  heap::ObjectInfo objectAround(uintptr_t Address) const;

  /// Whether \p Address, which lies in the bag's granules, is in an open run.
  bool isOpen(uintptr_t Address) const;
  bool isHole(uintptr_t Address) const;

  /// Makes the next run of slots available. Fails if there is none, or if it
  /// cannot be mapped.
  bool openRun(FastRandom &Rng);

  bool hasAvailable() const {
    return Summary[0] | Summary[1] | Summary[2] | Summary[3];
  }

  /// Whether the first available slot is in memory. There must be one.
  bool isNextResident() const;

  /// Takes the first available slot, and those among the next \p Count - 1.
  SlotSet claim(unsigned Count);

  void makeAvailable(size_t Index) {
    Groups[Index / 64].Available |= uint64_t(1) << Index % 64;
    Summary[Index / 4096] |= uint64_t(1) << Index / 64 % 64;
  }

  /// Counts the pages of \p Slots as resident. If \p Prefault is not zero, they
  /// are faulted in together with up to that many bytes of their run.
  Growth commit(SlotSet Slots, size_t Prefault);

  /// Gives back pages that have no busy slot, until \p Wanted bytes are
  /// reached. Returns how many it was.
  size_t release(size_t Wanted);

  /// Gives back the bag's addresses, and leaves it without slots, unless one is
  /// busy. The bag itself stays: another thread may be finishing a free.
  bool unmapIfEmpty();

  size_t residentBytes() const;

  /// Unmaps what lies outside the open runs, as far as holes are safe and can
  /// be afforded. Returns whether it unmapped anything.
  bool makeHoles();

  /// Shortens a bag whose end is no hole to the granule of its latest run.
  /// Returns how many bytes that has given back.
  size_t unmapUnopened();

  /// Undoes unmapIfEmpty(), with no run open. Fails if the addresses are taken.
  bool remap();

  // HeldSlots.cpp defines the members for sweeping.

  /// Moves the slots whose records say so from busy to held, and returns how
  /// many there were. Those, or all held slots if \p WatchesAll, are watched.
  size_t collectHeld(bool WatchesAll);

  /// Reads the live objects.
  void scanObjects(heap::PointerScan &Scan) const;

  /// Notes a pointer to \p Address, so that its slot is no longer watched.
  void mark(uintptr_t Address) {
    const size_t Index = __uint128_t(Address - Start) * Reciprocal >> 64;
    if (Index < SlotCount && Watched[Index / 64] >> Index % 64 & 1)
      Watched[Index / 64] &= ~(uint64_t(1) << Index % 64);
  }

  /// Returns a watched slot that is no longer all zero, or else 0. With
  /// \p ChecksAll, that goes for every held slot.
  uintptr_t findStaleWrite(bool ChecksAll) const;

  /// Makes the watched slots available, and returns how many there were.
  size_t releaseWatched();

  /// Gives up for good a bag whose slots are all held, and whose pages have
  /// been given back. Only its addresses stay taken.
  bool abandonIfDead();
  /// Does the same for a bag that has held slots and no busy one, and unmaps
  /// it.
  bool abandonIfHeld();
  bool isAbandoned() const { return IsAbandoned; }
  /// Counts the bytes of records that collectHeld() may read.
  size_t recordBytes() const { return SlotCount * sizeof(Record); }

  /// Any thread calls this once it has made a record remote. Returns whether
  /// the bag has to be put on its heap's pending list.
  bool noteRemote(size_t Index) {
    uint64_t Bit = uint64_t(1) << (Index >> ChunkShift);
    return !(__atomic_load_n(&RemoteChunks, __ATOMIC_SEQ_CST) & Bit) &&
           !__atomic_fetch_or(&RemoteChunks, Bit, __ATOMIC_SEQ_CST);
  }

  /// Calls \p Visit with the index of each remote record. The bag may be put on
  /// the pending list again as soon as this starts.
  template <typename Function> void takeRemote(Function Visit) {
    for (uint64_t Chunks =
             __atomic_exchange_n(&RemoteChunks, 0, __ATOMIC_SEQ_CST);
         Chunks; Chunks &= Chunks - 1) {
      size_t First = size_t(__builtin_ctzl(Chunks)) << ChunkShift;
      size_t End = First + (size_t(1) << ChunkShift);
      // A visit may empty the bag and unmap it.
      for (size_t I = First; I < End && I < SlotCount; ++I)
        if (Records[I].load().isRemote())
          Visit(I);
    }
  }

private:
  static constexpr size_t MaxSlots = 4 * 64 * 64;

  struct Group {
    uint64_t Available, Opened, Held;

    uint64_t busy() const { return Opened & ~Available & ~Held; }
  };
  /// The first three are outside the open runs. A protected page is a guard
  /// that splits its mapping.
  enum class Page : uint8_t {
    Closed,
    Protected,
    Hole,
    Fresh,
    Released,
    Resident
  };

  struct PageRange {
    uintptr_t Start;
    size_t Size;
  };

  /// The last page is for the last run's guard.
  static size_t slotsIn(size_t PageCount, size_t SlotSize) {
    return min(MaxSlots, (PageCount - 1) * PageSize / SlotSize);
  }

  size_t groupCount() const { return alignUp(SlotCount, 64) / 64; }
  size_t firstAvailableGroup() const;
  void openSlots(size_t First, size_t End);
  void storeFrontCanaries(size_t FirstPage, size_t EndPage) const;
  bool isIdle(size_t PageIndex) const;
  /// Whether a page has been written where the held slots from \p First to
  /// before \p End lie. It must then stay for a sweep to report.
  bool hasStaleWrite(size_t PageIndex, size_t First, size_t End) const;
  /// Returns the pages that hold only this bag's records.
  PageRange recordPages() const;
  /// Removes the map's entries for this bag from \p From on, under ArenaMutex.
  void clearExtents(uintptr_t From) const;

  bool makeHole(uintptr_t From, size_t Size, size_t ProtectedCount);
  bool mapRun(size_t FirstPage, size_t GuardPage);
  void unmapAroundHoles();
  void abandon();

  // The rest of the first cache line is what a free reads.
  uint8_t Shift, InlineWipeLimit;
  uint16_t SlotCount;
  uint32_t SlotSize;
  uintptr_t Start;
  uint64_t Inverse;
  Record *Records;
  SizeClass *Class;
  uint64_t Key, SeedStep;

  /// This has a bit for each held slot that a scan has yet to find a pointer
  /// to.
  alignas(64) uint64_t *Watched;
  /// This is 2^64 / SlotSize, rounded up.
  uint64_t Reciprocal;
  bool IsAccessible, IsAbandoned;
  uint8_t ChunkShift;

  /// This has a bit for each group that has an available slot.
  alignas(64) uint64_t Summary[MaxSlots / 64 / 64];
  Group *Groups;

public:
  /// These link the bags that have an available slot (open), and those that may
  /// have a page to give back (dirty). NextOpen also links unmapped bags.
  Bag *NextOpen, *NextDirty;
  bool IsOpen, IsDirty, IsListedAsWhole;

private:
  // What other threads write has a line of its own.
  alignas(64) uint64_t RemoteChunks;
  Heap *Owner;
  Page *Pages;
  uint32_t PageCount;
  /// The next run starts at this slot.
  uint32_t Frontier;
  /// Margin counts the unused bytes before Start. The others count what the bag
  /// has taken from the budget of guards.
  uint32_t Margin, GuardMappings, HoleCount;
  bool IsMarginHole;

public:
  Bag *NextPending, *NextWhole, *NextOfHeap;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_BAG_H
