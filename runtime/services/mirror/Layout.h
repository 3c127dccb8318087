//===- Layout.h - Where the mirror goes -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mirror is one huge mapping that has a slot for every return address: the
// slot of address A is at Origin + A / 2. Where that much cannot be mapped, the
// mirror has holes, or consists only of windows: the slots of a few chosen
// ranges of addresses.
//
// This file decides what to map, given what the process uses. Nothing here
// makes a system call or keeps state, so the plans can be tested on any memory
// map.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_LAYOUT_H
#define BACKSTOP_SERVICES_MIRROR_LAYOUT_H

#include "abi/Mirror.h"
#include "abi/RangeChecks.h"
#include "arch/x86_64/CPU.h"
#include "services/mirror/RangeSet.h"

namespace backstop {

static_assert(BACKSTOP_SLOT_SHIFT == 1, "the runtime finds a slot by halving");

constexpr uintptr_t MirrorSize = arch::AddressSpaceSize / 2;

/// What a process can map without asking for 57-bit addresses.
constexpr Range UserSpace = {0x10000, 2 * MirrorSize - PageSize};

/// Facts about a mirror. They are bits of its origin, so that every copy of the
/// runtime can read them from %gs.
enum OriginFlags : uintptr_t {
  /// Threads existed before the mirror, so some may lack the base.
  HasOlderThreads = 8,
  /// Only some addresses have a slot.
  IsWindowed = 16,
  /// Other mappings lie between its parts, as they do between windows.
  IsInPieces = 32,
};

/// Return addresses lie at 8 modulo 16, so this remainder aligns their slots.
/// No program's own %gs base is likely to have it.
constexpr uintptr_t OriginSignature = 4;

/// The origin of the wide provisional shadow, which is shaped like a whole
/// mirror. No real one has windows without being in pieces.
constexpr uintptr_t WideOrigin =
    MirrorSize / 4 + PageSize + IsWindowed + OriginSignature;

constexpr bool isOrigin(uintptr_t Base) {
  return Base % 8 == OriginSignature && Base != WideOrigin;
}

/// The bytes that the slots of \p Addresses take.
constexpr Range slotsOf(uintptr_t Origin, Range Addresses) {
  return {Origin + Addresses.Start / 2, Origin + (Addresses.End + 8) / 2};
}

/// The pages that are mapped for \p Slots, with a spare one in front.
constexpr Range shadowFor(Range Slots) {
  Range Pages = Slots.outerPages();
  return {Pages.Start - PageSize, Pages.End};
}

/// The inaccessible memory at each end of a whole mirror, which lets range
/// checks guard it.
constexpr uintptr_t MirrorGap = BACKSTOP_GAP;

/// A whole mirror with its gaps.
constexpr Range regionOf(uintptr_t Origin) {
  return shadowFor({Origin, Origin + MirrorSize}).padded(MirrorGap);
}

/// The mappings that make up a mirror. None overlaps another, or what is used.
struct Layout {
  /// These ranges are writable. The first page of each range holds no slot that
  /// is needed.
  RangeSet Shadow;
  /// These ranges are inaccessible: a guard at each end of each shadow range,
  /// and the addresses where no stack may ever be.
  RangeSet Fences;
  uintptr_t Origin = 0;
};

// Each planner derives an origin from the 64 bits of \p Random and fills \p
// Result. It returns false if that origin does not work; another one may.

/// Plans one unbroken mirror in a gap of \p Used. Fails only if no gap is wide
/// enough.
bool planWhole(const RangeSet &Used, uint64_t Random, Layout &Result);

/// Plans a mirror with holes for \p Used. Every address that is left to the
/// program still has a slot.
bool planAround(const RangeSet &Used, uint64_t Random, Layout &Result);

/// Plans windows, which have slots for \p Used alone.
bool planWindows(const RangeSet &Used, uint64_t Random, Layout &Result);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_LAYOUT_H
