//===- ExtentMap.h - The map from an address to its metadata ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The root has an entry for each 2 GiB. A leaf covers only the part of those
// that is in use, because each size class lies far from the others.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_EXTENTMAP_H
#define BACKSTOP_MECHANISMS_FREEGUARD_EXTENTMAP_H

#include "arch/x86_64/CPU.h"
#include "mechanisms/freeguard/Config.h"

namespace backstop::freeguard {

/// These differ from every thread's heap, even from a null one.
constexpr uintptr_t NoHeap = 1, LargeOwner = 2;

/// The map's entries point to this base class of Bag and LargeObject.
struct Extent {
  /// This is the heap that may free here by the quick path. Otherwise it is
  /// NoHeap for a bag, and LargeOwner for a large object.
  uintptr_t QuickOwner;

  bool isLarge() const { return QuickOwner == LargeOwner; }
};

/// An entry for each of Count granules from First on follows this in memory. A
/// leaf that has been outgrown stays, for threads that are reading it.
struct Leaf {
  uintptr_t First, Count;

  Extent **entries() { return reinterpret_cast<Extent **>(this + 1); }
};

constexpr unsigned LeafBits = 15, RootBits = arch::AddressBits - 16 - LeafBits;
static_assert(Granule == 1 << 16);
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Leaf *ExtentMap[1 << RootBits] __attribute__((visibility("hidden")));

/// Makes \p What the extent of the granules that a range touches. It needs
/// ArenaMutex. Fails only for lack of memory, and then changes nothing.
bool setExtent(uintptr_t Start, size_t Size, Extent *What);

/// Returns the extent of the granule of \p Address, or null. It needs no lock.
inline Extent *findExtent(uintptr_t Address) {
  const uintptr_t Number = Address / Granule;
  Leaf *Found = __atomic_load_n(
      &ExtentMap[(Number >> LeafBits) % (1 << RootBits)], __ATOMIC_ACQUIRE);
  if (__builtin_expect(!Found || Number - Found->First >= Found->Count, false))
    return nullptr;
  return __atomic_load_n(&Found->entries()[Number - Found->First],
                         __ATOMIC_ACQUIRE);
}

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_EXTENTMAP_H
