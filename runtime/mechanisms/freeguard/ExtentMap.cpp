//===- ExtentMap.cpp - The map from an address to its metadata ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/ExtentMap.h"
#include "mechanisms/freeguard/Arena.h"

namespace backstop::freeguard {

BACKSTOP_SPARSE_TABLE Leaf *ExtentMap[1 << RootBits];

constexpr uintptr_t LeafSpan = uintptr_t(1) << LeafBits;

/// Makes one leaf cover the granules from \p First to before \p End.
static bool cover(uintptr_t First, uintptr_t End) {
  Leaf *&Root = ExtentMap[First / LeafSpan];
  // Reading a fresh page before writing it would cost a second page fault.
  static bool HasLeaf;
  Leaf *Old = HasLeaf ? Root : nullptr;
  const uintptr_t OldFirst = Old ? Old->First : First;
  const uintptr_t OldEnd = Old ? OldFirst + Old->Count : First;
  if (OldFirst <= First && End <= OldEnd)
    return true;

  // The leaf at least doubles, towards the side on which it has been outgrown.
  const uintptr_t Base = alignDown(First, LeafSpan);
  const uintptr_t Spare = max<uintptr_t>(OldEnd - OldFirst, 32);
  First = First < OldFirst ? First - min(Spare, First - Base) : OldFirst;
  End = End > OldEnd ? min(End + Spare, Base + LeafSpan) : OldEnd;
  auto *New = static_cast<Leaf *>(
      cutMetadata(sizeof(Leaf) + (End - First) * sizeof(Extent *)));
  if (!New)
    return false;
  *New = {First, End - First};
  for (uintptr_t I = OldFirst; I < OldEnd; ++I)
    if (Extent *Entry = Old->entries()[I - OldFirst])
      New->entries()[I - First] = Entry;
  __atomic_store_n(&Root, New, __ATOMIC_RELEASE);
  return HasLeaf = true;
}

bool setExtent(uintptr_t Start, size_t Size, Extent *What) {
  const uintptr_t First = Start / Granule;
  const uintptr_t End = (Start + Size - 1) / Granule + 1;
  for (uintptr_t I = First; I < End; I = alignUp(I + 1, LeafSpan))
    if (!cover(I, min(End, alignUp(I + 1, LeafSpan))))
      return false;
  for (uintptr_t I = First; I < End; ++I) {
    Leaf &Own = *ExtentMap[I / LeafSpan];
    __atomic_store_n(&Own.entries()[I - Own.First], What, __ATOMIC_RELEASE);
  }
  return true;
}

} // namespace backstop::freeguard
