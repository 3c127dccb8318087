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
// An opened slot is available, or else busy: live, on a free list, or held by a
// bump pointer. Only the thread that has the bag's heap may call the functions
// that change it, unless they say otherwise.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_BAG_H
#define BACKSTOP_MECHANISMS_FREEGUARD_BAG_H

#include "mechanisms/freeguard/Arena.h"
#include "mechanisms/freeguard/Canary.h"
#include "mechanisms/freeguard/FastRandom.h"
#include "mechanisms/freeguard/Record.h"

namespace backstop::freeguard {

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
  static Bag *create(Heap &Owner, SizeClass &Class, size_t SlotSize,
                     Canary Secret, size_t Size, FastRandom &Rng);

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
  Canary canary() const { return Secret; }

  /// Returns the slots' records. DefaultNeighbors unused ones lie on each side,
  /// so that a check of neighbours needs no bounds.
  Record *records() const { return Records; }

  /// Returns the live object that contains \p Address, if any. Any thread may
  /// call this.
  heap::ObjectInfo objectAround(uintptr_t Address) const;

  /// Makes the next run of slots available. Fails if there is none, or if it
  /// cannot be mapped.
  bool openRun(FastRandom &Rng);

  bool hasAvailable() const {
    return Summary[0] | Summary[1] | Summary[2] | Summary[3];
  }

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

  /// Unmaps what lies outside the open runs, as far as holes are safe and can
  /// be afforded. Returns whether it unmapped anything.
  bool makeHoles();

  /// Shortens a bag whose end is no hole to the granule of its latest run.
  /// Returns how many bytes that has given back.
  size_t unmapUnopened();

  /// Undoes unmapIfEmpty(), with no run open. Fails if the addresses are taken.
  bool remap();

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
    uint64_t Available, Opened;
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

  bool isIdle(size_t PageIndex) const;
  /// Returns the pages that hold only this bag's records.
  PageRange recordPages() const;
  /// Removes the map's entries for this bag from \p From on, under ArenaMutex.
  void clearExtents(uintptr_t From) const;

  bool makeHole(uintptr_t From, size_t Size, size_t ProtectedCount);
  bool mapRun(size_t FirstPage, size_t GuardPage);
  void unmapAroundHoles();

  // The rest of the first cache line is what a free reads.
  uint8_t Shift, ChunkShift;
  uint32_t SlotCount;
  uintptr_t Start;
  uint64_t Inverse;
  size_t SlotSize;
  Record *Records;
  SizeClass *Class;
  Canary Secret;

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
  Bag *NextPending, *NextWhole;
};

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_BAG_H
