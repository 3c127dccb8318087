//===- RangeSet.cpp - A set of addresses ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/slots/RangeSet.h"

using namespace backstop;

bool RangeSet::beginChange() {
  size_t Even = __atomic_load_n(&Version, __ATOMIC_RELAXED) & ~size_t(1);
  return __atomic_compare_exchange_n(&Version, &Even, Even + 1, /*weak=*/false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

void RangeSet::endChange() {
  __atomic_add_fetch(&Version, 1, __ATOMIC_RELEASE);
}

bool RangeSet::clear() {
  if (!beginChange())
    return false;
  Count = 0;
  endChange();
  return true;
}

bool RangeSet::add(Range R) {
  if (!beginChange())
    return true;

  // The ranges from First up to Last touch R, and are replaced by their union.
  size_t First = R.Start ? firstAbove(R.Start - 1, Count) : 0, Last = First;
  for (; Last < Count && Items[Last].Start <= R.End; ++Last)
    R = {min(R.Start, Items[Last].Start), max(R.End, Items[Last].End)};
  const bool HadRoom = First != Last || Count < Capacity;
  if (!HadRoom)
    First = Last = Count = 0;

  if (First == Last)
    for (size_t I = Count; I > First; --I)
      Items[I] = Items[I - 1];
  else
    for (size_t I = Last; I < Count; ++I)
      Items[First + 1 + I - Last] = Items[I];
  Items[First] = R;
  Count = Count + 1 - (Last - First);
  endChange();
  return HadRoom;
}
