//===- Header.h - The state that lies in the mirror -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A process has one mirror, whichever modules use it, and any of them may be
// unloaded. So the mirror describes itself, in the slots of addresses too low
// for a stack. Nothing there gives the origin away to a search of memory.
//
// The code in this folder keeps no other state, and needs no relocation and no
// libc. Each module has a copy of it, for the code that runs before start-up.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_SLOTS_HEADER_H
#define BACKSTOP_SERVICES_MIRROR_SLOTS_HEADER_H

#include "os/Lock.h"
#include "services/mirror/Layout.h"
#include "services/mirror/slots/RangeSet.h"

namespace backstop {

constexpr uintptr_t GranuleSize = uintptr_t(1) << BACKSTOP_GRANULE_SHIFT;

/// The last few are for the gap at the mirror's end.
constexpr size_t GranuleCount = MirrorSize / GranuleSize + 8;

struct MirrorHeader {
  /// The complement of the origin.
  uintptr_t NotOrigin;
  /// Whether every slot is mapped, and will be for now.
  bool IsWhole;
  /// Whether nothing else lies in the region. This outlasts IsWhole while the
  /// mirror shrinks.
  bool OwnsRegion;
  /// What os::isEmulated() said.
  bool IsEmulated;
  /// Whether threads existed before the mirror, so that some may lack the base.
  bool HasOlderThreads;
  /// Whether those have been given the base since.
  bool HasReachedOlderThreads;
  /// Whether the slots of a thread's or a fibre's stack have been left to grow.
  bool HasGrowingSlots;
  /// Whether a copy of the runtime that can be unloaded handles faults as a
  /// precaution.
  bool HasUnloadableCatcher;
  /// Whether a copy that stays loaded handles them, and so serves all others.
  bool HasLastingCatcher;
  /// How many stacks have been noted, up to the point where it matters.
  unsigned NotedStacks;
  /// How many threads are touching slots because the mirror is whole.
  unsigned Touching;
  /// One more than the pthread key of LibraryThreadWords.cpp, or zero.
  unsigned ResetKey;
  /// How many pages of slots have been mapped under a limit although they could
  /// have been left to grow.
  unsigned PagesAhead;
  /// What is left of the addresses that Spare.h holds back: always, and under a
  /// limit.
  Range Spares[2];
  /// Held during rare changes, such as shrinking.
  Lock Writer;
  /// Pages that are mapped, as offsets from the origin's page. Others may be
  /// too, as mappings grow and a full set is emptied.
  RangeSet Mapped;
  /// A bit is set for each granule that slots take, or are expected to grow
  /// into.
  uint8_t Granules[GranuleCount / 8];
};

/// The header lies this far from the origin, which aligns it.
constexpr uintptr_t HeaderOffset = 4;

static_assert(HeaderOffset + sizeof(MirrorHeader) <= UserSpace.Start / 2);
static_assert(HeaderOffset + offsetof(MirrorHeader, IsWhole) ==
              BACKSTOP_HEADER_IS_WHOLE);
static_assert(HeaderOffset + offsetof(MirrorHeader, OwnsRegion) ==
              BACKSTOP_HEADER_OWNS_REGION);
static_assert(HeaderOffset + offsetof(MirrorHeader, Granules) ==
              BACKSTOP_HEADER_GRANULES);

BACKSTOP_INLINE MirrorHeader &headerOf(uintptr_t Origin) {
  return *reinterpret_cast<MirrorHeader *>(Origin + HeaderOffset);
}

constexpr Range pagesOfHeader(uintptr_t Origin) {
  return slotsOf(Origin, {0, UserSpace.Start}).outerPages();
}

BACKSTOP_INLINE bool isWhole(uintptr_t Origin) {
  return __atomic_load_n(&headerOf(Origin).IsWhole, __ATOMIC_SEQ_CST);
}

/// The origin of a thread that is known to have the base, without a system
/// call.
BACKSTOP_INLINE uintptr_t originOfSegment() {
  return ~arch::loadFromGs(HeaderOffset + offsetof(MirrorHeader, NotOrigin));
}

/// Whether \p Address belongs to the mirror and not to the program. In a sparse
/// mirror it may also lie near slots, and be unmapped.
BACKSTOP_INLINE bool isInMirror(uintptr_t Origin, uintptr_t Address) {
  if (!regionOf(Origin).contains(Address))
    return false;
  const uintptr_t Index = (max(Address, Origin) - Origin) / GranuleSize;
  const MirrorHeader &Header = headerOf(Origin);
  return __atomic_load_n(&Header.OwnsRegion, __ATOMIC_ACQUIRE) ||
         Header.Granules[Index / 8] >> Index % 8 & 1;
}

/// Calls \p Visit with the parts of \p Pages that isInMirror() holds for.
template <typename Visitor>
BACKSTOP_INLINE void forEachPartInMirror(uintptr_t Origin, Range Pages,
                                         Visitor Visit) {
  Pages = Pages.within(regionOf(Origin));
  const bool IsOnePart =
      __atomic_load_n(&headerOf(Origin).OwnsRegion, __ATOMIC_ACQUIRE);
  for (uintptr_t At = Pages.Start, End; At < Pages.End; At = End) {
    End = Origin + alignUp(max(At, Origin) + 1 - Origin, GranuleSize);
    if (IsOnePart || End > Pages.End)
      End = Pages.End;
    if (isInMirror(Origin, At))
      Visit(Range{At, End}.outerPages());
  }
}

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_SLOTS_HEADER_H
