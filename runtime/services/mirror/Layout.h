//===- Layout.h - The geometry of the mirror --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The slot of the address A is at Origin + A / 2. A mirror is whole if all of
// its slots are mapped. Otherwise it is sparse: only those of the stacks in use
// are, and the rest of its addresses are left to the program.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_LAYOUT_H
#define BACKSTOP_SERVICES_MIRROR_LAYOUT_H

#include "abi/Mirror.h"
#include "abi/RangeChecks.h"
#include "arch/x86_64/CPU.h"
#include "base/Range.h"

namespace backstop {

static_assert(BACKSTOP_SLOT_SHIFT == 1, "the runtime finds a slot by halving");

constexpr uintptr_t MirrorSize = arch::AddressSpaceSize / 2;

/// Where a stack can be, unless a process asks for 57-bit addresses.
constexpr Range UserSpace = {0x10000, 2 * MirrorSize - PageSize};

constexpr uintptr_t WindowSize = BACKSTOP_WINDOW_SIZE;

/// How much stack has slots below a window, if the stack's bounds are unknown.
constexpr uintptr_t Margin = 8 << 20;

/// An origin leaves this remainder. Return addresses lie at 8 modulo 16, so it
/// aligns their slots. No program's own %gs base is likely to have it.
constexpr uintptr_t OriginStep = 64, OriginSignature = 52;

constexpr bool isOrigin(uintptr_t Base) {
  return Base % OriginStep == OriginSignature;
}

/// The bytes that the slots of \p Addresses take.
constexpr Range slotsOf(uintptr_t Origin, Range Addresses) {
  return {Origin + Addresses.Start / 2, Origin + (Addresses.End + 8) / 2};
}

/// The address whose slot is at \p Slot.
constexpr uintptr_t ownerOf(uintptr_t Origin, uintptr_t Slot) {
  return 2 * (Slot - Origin);
}

/// The pages of a whole mirror, with a spare one in front.
constexpr Range pagesOfMirror(uintptr_t Origin) {
  return Range{Origin - PageSize, Origin + MirrorSize}.outerPages();
}

/// A whole mirror with the inaccessible gap at each end, which lets range
/// checks guard it.
constexpr Range regionOf(uintptr_t Origin) {
  return pagesOfMirror(Origin).padded(BACKSTOP_GAP);
}

/// The window that is chosen for the stack pointer \p Sp. Neighbouring ones
/// overlap, so that code which calls across an edge does not move it each time.
constexpr Range windowAround(uintptr_t Sp) {
  const uintptr_t End = alignDown(Sp + WindowSize / 4 * 3, WindowSize / 2);
  return {End - min(End, WindowSize), End};
}

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_LAYOUT_H
