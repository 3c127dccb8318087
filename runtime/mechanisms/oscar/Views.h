//===- Views.h - A subheap's views and blocks -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Creates views and blocks, and recycles their metadata. Revoke.h says how
// their pages become inaccessible.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_VIEWS_H
#define BACKSTOP_MECHANISMS_OSCAR_VIEWS_H

#include "mechanisms/oscar/BlockMap.h"
#include "mechanisms/oscar/DeadStacks.h"
#include "mechanisms/oscar/Metadata.h"

namespace backstop::oscar {

class ViewList {
public:
  /// Maps \p Size bytes, a multiple of BlockSize, at new addresses. The caller
  /// is the view's first user. Returns null on failure.
  View *open(View::Kind Is, Backing Memory, size_t Size,
             size_t Alignment = BlockSize);

  /// Is like open(), but leaves the addresses inaccessible.
  View *reserve(View::Kind Is, size_t Size, size_t Alignment);
  /// Undoes reserve().
  void cancel(View &Unused);

  /// Drops one reference to a view. After the last, the view is gone.
  void leave(View &Used);

  /// Makes sure that addBlock() has memory.
  bool prepareBlock(SubheapBase &Owner, View::Kind Is, unsigned Width);

  /// Gives \p Parent its next block, with all pages open.
  Block &addBlock(View &Parent, unsigned Width, unsigned Shift);

  /// Passes over the next block of \p Parent, which no object will have.
  static void skipBlock(View &Parent) {
    setEntry(Parent.Frontier, tombstone());
    Parent.Frontier += BlockSize;
  }

  /// Recycles a block that is no longer in the map.
  void removeBlock(Block &Dead);

  /// Unmaps the pages of all views that hold no object, as far as the limit on
  /// mappings allows. Returns whether there were any.
  bool unmapUnused();

  View *first() const { return First; }

private:
  Block *&spareBlocks(View::Kind Is, unsigned Width) {
    if (Width == MaxWidth)
      return SpareBlocks[2];
    return SpareBlocks[Width > 1 || Is == View::Kind::Remapped];
  }
  void recycle(View &Dead);

  MetadataSource Source;
  DeadStacks Stacks;
  View *First, *SpareViews;
  /// The first list has blocks with one record for each page. The second has
  /// those with longer arrays, of which the options allow only one kind. The
  /// third has those of the greatest width.
  Block *SpareBlocks[3];
};

/// Returns the size for a new view. Views grow as their number does, so that
/// scattered survivors cannot use up the mappings.
size_t viewSize();

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_VIEWS_H
