//===- Arena.h - Address space, and who has it ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All threads share the regions that bags and metadata are cut from, and the
// map from an address to its metadata. Little is mapped ahead of need, since
// limits on address space and on locked memory count it. Nothing is cut twice.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_FREEGUARD_ARENA_H
#define BACKSTOP_MECHANISMS_FREEGUARD_ARENA_H

#include "arch/x86_64/CPU.h"
#include "mechanisms/freeguard/Config.h"
#include "services/heap/Mutex.h"

namespace backstop::freeguard {

class Heap;

/// The map's entries point to this base class of Bag and LargeObject.
struct Extent {
  /// This is the heap that may free here by the quick path, or else NoHeap.
  uintptr_t QuickOwner;
  bool IsLarge;
};
/// Differs from every thread's heap, even from a null one.
constexpr uintptr_t NoHeap = 1;

/// The functions below need this held, unless they say otherwise.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern heap::Mutex ArenaMutex __attribute__((visibility("hidden")));

/// Returns whole granules for a bag, or 0. They follow a gap whose size is put
/// in \p Gap.
uintptr_t cutBag(size_t Size, size_t &Gap);

/// Maps zeroed pages again where pages that were cut have been unmapped. Fails
/// if something else is there by now. It needs no lock.
bool mapAgain(uintptr_t Start, size_t Size);

/// A hole is an unmapped range among a bag's slots. It guards them at no cost
/// in addresses, but only while nothing is mapped into it. The kernel gives out
/// the free addresses that are nearest to the libraries, so under a limit it
/// never gets to a distant bag. These three need no lock.
bool limitKeepsHolesEmpty();
bool isDistant(uintptr_t Address);

/// Whether holes stay empty, and bags have taken much of the limit.
bool areAddressesShort();

/// Returns zeroed memory that is aligned to a cache line, or null.
void *cutMetadata(size_t Size);

/// Makes later placement differ from the parent process's.
void reseedArena();

constexpr unsigned LeafBits = 15, RootBits = arch::AddressBits - 16 - LeafBits;
static_assert(Granule == 1 << 16);
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern Extent **ExtentMap[1 << RootBits] __attribute__((visibility("hidden")));

/// Makes \p What the extent of the granules that a range touches. Fails only
/// for lack of memory, and then changes nothing.
bool setExtent(uintptr_t Start, size_t Size, Extent *What);

/// Looks up \p Address, and needs no lock. The top bits are ignored, so the
/// extent need not contain the address.
inline Extent *findExtent(uintptr_t Address) {
  Extent **Leaf = __atomic_load_n(
      &ExtentMap[(Address / Granule >> LeafBits) % (1 << RootBits)],
      __ATOMIC_ACQUIRE);
  if (__builtin_expect(!Leaf, false))
    return nullptr;
  return __atomic_load_n(&Leaf[Address / Granule % (1 << LeafBits)],
                         __ATOMIC_ACQUIRE);
}

} // namespace backstop::freeguard

#endif // BACKSTOP_MECHANISMS_FREEGUARD_ARENA_H
