//===- SlabList.h - The slabs for one range of sizes ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SLABLIST_H
#define BACKSTOP_MECHANISMS_OSCAR_SLABLIST_H

#include "mechanisms/oscar/Slab.h"

namespace backstop::oscar {

/// A tier is a range of sizes. Its granule is the unit of its slabs' bitmaps,
/// and is four times that of the tier before. It takes objects of up to 16
/// granules.
constexpr unsigned TierCount = 3;
constexpr unsigned shiftOfTier(unsigned Tier) { return 4 + 2 * Tier; }

constexpr unsigned tierOfShift(unsigned Shift) { return (Shift - 4) / 2; }

/// Whether a word of the bitmap, and so each object, lies within one page.
constexpr bool staysInPage(unsigned Shift) {
  return size_t(64) << Shift <= PageSize;
}

/// Objects of this size or more get private memory. A program may treat a page
/// that an object fills as its own, with madvise or as a stack, and shared
/// memory would behave differently.
constexpr size_t MinPrivateSize = PageSize;
static_assert(MinPrivateSize == size_t(16) << shiftOfTier(TierCount - 1));

constexpr unsigned tierOf(size_t Size) { return (Size > 256) + (Size > 1024); }

class SlabList {
public:
  /// Finds the first \p Size bytes of a slab in which most chunks are worth
  /// aliasing, and adds a slab if need be. Source is null on failure.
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

  /// Records whether the chunk at \p Place had much room when it was last
  /// tried. If not, it is passed over until more of it is freed. If so, it is
  /// tried again while \p Needed bytes are free.
  static void noteFit(Backing Place, bool HadRoom, size_t Needed = 0) {
    Chunk &Part = Place.Source->chunkAt(Place.Offset);
    Part.Ceiling = HadRoom
                       ? BlockSize - Needed
                       : Part.Used - min<uint32_t>(Part.Used, BlockSize / 8);
  }

  /// Gives back all idle chunks, and returns whether there were any.
  bool trim();
  /// Unmaps the slabs that none of the views from \p Views on aliases. Returns
  /// whether there were any.
  bool unmapUnused(const View *Views);
  void addUsage(heap::Usage &Total) const;

  Slab *slabs() const { return First; }

private:
  void noteBusy(Chunk &Part);
  void noteIdle(Backing Place);
  bool release(Backing Place);

  Slab *First;
  size_t TotalSize;
  /// Idle counts the empty chunks that keep their memory, and Allowance how
  /// many more of them may. It grows for each chunk that is given back and then
  /// needed again.
  size_t Idle, Allowance;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SLABLIST_H
