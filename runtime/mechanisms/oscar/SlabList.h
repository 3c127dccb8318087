//===- SlabList.h - The slabs for one range of sizes ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SLABLIST_H
#define BACKSTOP_MECHANISMS_OSCAR_SLABLIST_H

#include "mechanisms/oscar/Slab.h"

namespace backstop::oscar {

/// Objects of up to 16 granules go to a tier, and each tier's granule is four
/// times the one before.
constexpr unsigned TierCount = 4;
constexpr unsigned shiftOfTier(unsigned Tier) { return 4 + 2 * Tier; }

constexpr unsigned tierOfShift(unsigned Shift) { return (Shift - 4) / 2; }

/// Whether a word of the bitmap, and so each object, lies within one page.
constexpr bool staysInPage(unsigned Shift) {
  return size_t(64) << Shift <= PageSize;
}

/// From here on objects are private. So every thread's stack is.
constexpr size_t MinPrivateSize = size_t(16) << shiftOfTier(TierCount - 1);

constexpr unsigned tierOf(size_t Size) {
  return (Size > 256) + (Size > 1024) + (Size > 4096);
}

class SlabList {
public:
  /// The first \p Size bytes of a slab that are mostly promising, from a new
  /// slab if need be. Source is null on failure.
  Backing findRange(unsigned Tier, size_t Size);

  static void take(Backing Place, size_t Length) {
    Chunk &Part = Place.Source->chunkAt(Place.Offset);
    if (!Part.Used)
      Place.Source->owner()->noteBusy(Part);
    Part.Used += Length;
    Place.Source->flip(Place.Offset, Length);
  }

  static void give(Backing Place, size_t Length) {
    Place.Source->flip(Place.Offset, Length);
    if (!(Place.Source->chunkAt(Place.Offset).Used -= Length))
      Place.Source->owner()->noteIdle(Place);
  }

  /// Says whether the chunk at \p Place had much room when it was last tried.
  static void noteFit(Backing Place, bool HadRoom) {
    Chunk &Part = Place.Source->chunkAt(Place.Offset);
    Part.Ceiling = HadRoom
                       ? BlockSize
                       : Part.Used - min<uint32_t>(Part.Used, BlockSize / 8);
  }

  /// Gives back all idle chunks, and returns whether there were any.
  bool trim();
  void addUsage(heap::Usage &Total) const;

  Slab *slabs() const { return First; }

private:
  void noteBusy(Chunk &Part);
  void noteIdle(Backing Place);
  bool release(Backing Place);

  Slab *First;
  size_t TotalSize;
  /// In chunks. The allowance grows by what is given back and needed again.
  size_t Idle, Allowance;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SLABLIST_H
