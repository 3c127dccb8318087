//===- RangeSet.h - A set of addresses --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The set is kept as sorted ranges that do not touch. Any thread or signal
// handler may use it, and none ever waits. One that meets another's change
// finds the set empty, and cannot add to it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_RANGESET_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_RANGESET_H

#include "base/Range.h"

namespace backstop {

/// A RangeSet has no constructor, and is empty if its bytes are zero.
class RangeSet {
public:
  static constexpr size_t Capacity = 1000;

  /// Adds \p R. Returns false if it has first had to empty the set for room.
  bool add(Range R);

  /// Empties the set, unless it is being changed. Returns whether it has.
  bool clear();

  /// The lowest part of \p R that is not in the set.
  BACKSTOP_INLINE Range firstGapIn(Range R) const {
    const size_t Before = __atomic_load_n(&Version, __ATOMIC_ACQUIRE);
    const size_t Size = __atomic_load_n(&Count, __ATOMIC_RELAXED);
    size_t Index = firstAbove(R.Start, Size);
    Range Gap = R;
    if (Index < Size && Items[Index].Start <= R.Start)
      Gap.Start = Items[Index++].End;
    if (Index < Size)
      Gap.End = min(R.End, Items[Index].Start);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return Before % 2 || __atomic_load_n(&Version, __ATOMIC_RELAXED) != Before
               ? R
               : Gap;
  }

private:
  /// The index of the first of \p Size ranges that ends above \p Address.
  BACKSTOP_INLINE size_t firstAbove(uintptr_t Address, size_t Size) const {
    size_t Low = 0, High = Size;
    while (Low < High) {
      const size_t Middle = (Low + High) / 2;
      if (Items[Middle].End > Address)
        High = Middle;
      else
        Low = Middle + 1;
    }
    return Low;
  }

  bool beginChange();
  void endChange();

  /// This is odd during a change.
  size_t Version;
  size_t Count;
  Range Items[Capacity];
};

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_RANGESET_H
