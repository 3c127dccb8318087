//===- Layout.cpp - Where the mirror goes ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A whole mirror has a slot for every address. One with holes has to fence off
// the addresses whose slots are missing, so that no stack can ever lie there.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Layout.h"

using namespace backstop;

/// From a slot to the nearest foreign byte: the rest of the slot's page, the
/// spare first page, and a guard.
static constexpr uintptr_t Clearance = 3 * PageSize;

/// The pages that an origin may lie in.
static constexpr Range OriginPages = {UserSpace.Start + Clearance,
                                      MirrorSize - 2 * Clearance};

/// Chooses the origin's place in its page, and leaves its OriginFlags clear.
static uintptr_t offsetInPage(uint64_t Random) {
  return (Random >> 58) * 64 + OriginSignature;
}

static void start(Layout &Result, uintptr_t Page, uint64_t Random) {
  Result.Shadow.clear();
  Result.Fences.clear();
  Result.Origin = Page + offsetInPage(Random);
}

static void addShadow(Layout &Result, Range Slots) {
  Result.Shadow.add(shadowFor(Slots));
  Result.Fences.add(shadowFor(Slots).padded(PageSize));
}

static bool finish(Layout &Result, const RangeSet &Used) {
  Result.Fences.remove(Result.Shadow);
  Result.Fences.remove(Used);
  Result.Fences.remove(Range{0, UserSpace.Start});
  Result.Fences.remove(Range{UserSpace.End, UINTPTR_MAX});
  return !Used.overflowed() && !Result.Shadow.overflowed() &&
         !Result.Fences.overflowed();
}

/// The gap of \p Used that is wider than a mirror. There is one at most.
static Range findWideGap(const RangeSet &Used) {
  uintptr_t Previous = 0;
  for (Range R : Used) {
    if (R.Start > Previous + MirrorSize)
      return {Previous, R.Start};
    Previous = R.End;
  }
  return {Previous, UserSpace.End};
}

static uintptr_t pickPage(Range Pages, uint64_t Random) {
  return Pages.Start + Random % (Pages.size() / PageSize) * PageSize;
}

bool backstop::planWhole(const RangeSet &Used, uint64_t Random,
                         Layout &Result) {
  constexpr uintptr_t Margin = Clearance + MirrorGap;
  Range Gap = findWideGap(Used).within(UserSpace);
  if (Gap.size() < MirrorSize + 2 * Margin)
    return false;
  Range Pages = {Gap.Start + Margin, Gap.End - MirrorSize - Margin};
  Pages = Pages.innerPages().within(OriginPages);
  if (Pages.empty())
    return false;
  start(Result, pickPage(Pages, Random), Random);
  addShadow(Result, {Result.Origin, Result.Origin + MirrorSize});
  Result.Fences.add(regionOf(Result.Origin));
  return finish(Result, Used);
}

/// Picks any origin, and tells whether the slots of \p Used are all free.
static bool startAnywhere(const RangeSet &Used, uint64_t Random,
                          Layout &Result) {
  start(Result, pickPage(OriginPages, Random), Random);
  for (Range R : Used)
    if (Used.overlaps(slotsOf(Result.Origin, R).padded(Clearance)))
      return false;
  return true;
}

bool backstop::planAround(const RangeSet &Used, uint64_t Random,
                          Layout &Result) {
  if (!startAnywhere(Used, Random, Result))
    return false;
  const Range Mirror = {Result.Origin, Result.Origin + MirrorSize};
  addShadow(Result, Mirror);
  for (Range R : Used) {
    Result.Shadow.remove(R.padded(PageSize));
    Range Lost = R.padded(Clearance).within(Mirror);
    if (!Lost.empty())
      Result.Fences.add(Range{2 * (Lost.Start - Result.Origin),
                              2 * (Lost.End - Result.Origin)}
                            .outerPages());
  }
  return finish(Result, Used);
}

bool backstop::planWindows(const RangeSet &Used, uint64_t Random,
                           Layout &Result) {
  if (!startAnywhere(Used, Random, Result))
    return false;
  for (Range R : Used)
    addShadow(Result, slotsOf(Result.Origin, R));
  return finish(Result, Used);
}
