//===- RangeSet.cpp - Sets of addresses -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Look-up is by bisection. A change moves the ranges above it, which is cheap
// because callers mostly work in rising order.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/RangeSet.h"

using namespace backstop;

size_t RangeSet::firstAbove(uintptr_t Address) const {
  size_t Low = 0, High = Count;
  while (Low < High) {
    size_t Middle = (Low + High) / 2;
    if (Items[Middle].End > Address)
      High = Middle;
    else
      Low = Middle + 1;
  }
  return Low;
}

bool RangeSet::splice(size_t First, size_t Last, size_t Wanted) {
  size_t Tail = Count - Last, To = First + Wanted;
  if (To + Tail > Capacity) {
    Overflowed = true;
    return false;
  }
  if (To < Last)
    for (size_t I = 0; I < Tail; ++I)
      Items[To + I] = Items[Last + I];
  if (To > Last)
    for (size_t I = Tail; I-- > 0;)
      Items[To + I] = Items[Last + I];
  Count = To + Tail;
  return true;
}

void RangeSet::clear() {
  Count = 0;
  Overflowed = false;
}

void RangeSet::add(Range R) {
  if (R.empty())
    return;
  size_t First = firstAbove(R.padded(1).Start), Last = First;
  for (; Last < Count && Items[Last].Start <= R.End; ++Last)
    R = {min(R.Start, Items[Last].Start), max(R.End, Items[Last].End)};
  if (splice(First, Last, 1))
    Items[First] = R;
}

void RangeSet::remove(Range R) {
  if (!overlaps(R))
    return;
  size_t First = firstAbove(R.Start), Last = First;
  while (Last < Count && Items[Last].Start < R.End)
    ++Last;
  Range Below = {Items[First].Start, R.Start};
  Range Above = {R.End, Items[Last - 1].End};
  if (!splice(First, Last, !Below.empty() + !Above.empty()))
    return;
  if (!Below.empty())
    Items[First++] = Below;
  if (!Above.empty())
    Items[First] = Above;
}

void RangeSet::remove(const RangeSet &Other) {
  for (Range R : Other)
    remove(R);
}

bool RangeSet::overlaps(Range R) const {
  size_t Index = firstAbove(R.Start);
  return !R.empty() && Index < Count && Items[Index].Start < R.End;
}

uintptr_t RangeSet::total() const {
  uintptr_t Total = 0;
  for (Range R : *this)
    Total += R.size();
  return Total;
}
