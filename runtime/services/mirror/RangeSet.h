//===- RangeSet.h - Sets of addresses ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A set of addresses, kept as sorted ranges that do not touch, in storage that
// the caller provides.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_RANGESET_H
#define BACKSTOP_SERVICES_MIRROR_RANGESET_H

#include "base/Base.h"

namespace backstop {

/// The addresses from Start up to but not including End.
struct Range {
  uintptr_t Start, End;

  constexpr bool empty() const { return Start >= End; }
  constexpr uintptr_t size() const { return End - Start; }
  constexpr bool contains(uintptr_t Address) const {
    return Address >= Start && Address < End;
  }

  /// Wider by \p Margin at each end, but not below zero.
  constexpr Range padded(uintptr_t Margin) const {
    return {Start - min(Start, Margin), End + Margin};
  }
  constexpr Range within(Range Other) const {
    return {max(Start, Other.Start), min(End, Other.End)};
  }
  constexpr Range outerPages() const {
    return {alignDown(Start, PageSize), alignUp(End, PageSize)};
  }
  constexpr Range innerPages() const {
    return {alignUp(Start, PageSize), alignDown(End, PageSize)};
  }
};

class RangeSet {
public:
  RangeSet(Range *Storage, size_t Capacity)
      : Items(Storage), Capacity(Capacity) {}
  RangeSet(const RangeSet &) = delete;
  RangeSet &operator=(const RangeSet &) = delete;

  const Range *begin() const { return Items; }
  const Range *end() const { return Items + Count; }

  /// Whether a change was dropped for lack of room since the last clear().
  bool overflowed() const { return Overflowed; }

  void clear();
  void add(Range R);
  void remove(Range R);
  void remove(const RangeSet &Other);
  bool overlaps(Range R) const;

  /// The number of addresses in the set.
  uintptr_t total() const;

private:
  /// The index of the first range that ends above \p Address.
  size_t firstAbove(uintptr_t Address) const;

  /// Replaces the ranges [First, Last) by \p Wanted unset ones.
  bool splice(size_t First, size_t Last, size_t Wanted);

  Range *Items;
  size_t Capacity, Count = 0;
  bool Overflowed = false;
};

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_RANGESET_H
