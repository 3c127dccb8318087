//===- Placement.cpp - Where the mirror goes ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/slots/Placement.h"

using namespace backstop;

/// The room that a region needs beyond the slots, at each end.
static constexpr uintptr_t Clearance = BACKSTOP_GAP + 2 * PageSize;

/// What is left between slots and other mappings, for either to grow into.
static constexpr uintptr_t Distance = uintptr_t(1) << 39;

/// With fewer origins to choose from, the mirror would be too easy to find.
static constexpr uintptr_t LeastChoices = uintptr_t(1) << 32;

static constexpr Range AllOrigins = {Distance, MirrorSize - Distance};

static uintptr_t pickOrigin(Range Allowed, Random &Numbers) {
  return alignDown(Allowed.Start + Numbers.next() % Allowed.size(),
                   OriginStep) +
         OriginSignature;
}

void Survey::add(Range R, Use Most) {
  R = R.within(UserSpace);
  if (R.empty())
    return;
  if (R.Start < MirrorSize)
    Middle.Start = max(Middle.Start, R.End);
  if (R.End > MirrorSize)
    Middle.End = min(Middle.End, R.Start);
  for (int Each = 0; Each < UseCount; ++Each)
    if (Each <= Most || (Each == Vast && R.size() >= CellSize))
      for (size_t Cell = R.Start / CellSize; Cell * CellSize < R.End; ++Cell)
        Cells[Each][Cell / 8] |= 1 << Cell % 8;
}

uintptr_t Survey::chooseClear(Random &Numbers) const {
  if (Middle.End < MirrorSize + Clearance)
    return 0;
  const Range Allowed =
      Range{Middle.Start + Clearance, Middle.End - MirrorSize - Clearance}
          .within(AllOrigins);
  if (Allowed.empty() || Allowed.size() / OriginStep < LeastChoices)
    return 0;
  return pickOrigin(Allowed, Numbers);
}

bool Survey::isNear(Range R, Use Wanted) const {
  R = R.padded(Distance).within(UserSpace);
  for (size_t Cell = R.Start / CellSize; Cell * CellSize < R.End; ++Cell)
    if (has(Wanted, Cell))
      return true;
  return false;
}

bool Survey::slotsAvoid(uintptr_t Origin, Use Served, Use Avoided) const {
  for (size_t Cell = 0; Cell < CellCount; ++Cell)
    if (has(Served, Cell) &&
        isNear(slotsOf(Origin, {Cell * CellSize, (Cell + 1) * CellSize}),
               Avoided))
      return false;
  return true;
}

uintptr_t Survey::chooseAmongOthers(Random &Numbers,
                                    bool MayTakeReserved) const {
  // What the slots of threads, and then of other stacks, must keep away from.
  static constexpr struct {
    Use ByThreads, ByOthers;
  } Demands[] = {
      {Reserved, Reserved},
      // A sanitizer reserves nearly every address that it does not use.
      {Reserved, Accessible},
      {Accessible, Accessible},
      // Small mappings lie everywhere, but are unlikely to be hit.
      {Vast, Vast},
      {Vast, Stacks},
  };
  constexpr int Attempts = 512;
  for (const auto &Demand : Demands) {
    if (Demand.ByThreads == Accessible && !MayTakeReserved)
      continue;
    for (int Attempt = 0; Attempt < Attempts; ++Attempt) {
      const uintptr_t Origin = pickOrigin(AllOrigins, Numbers);
      if (!isNear({Origin, Origin + 1}, Demand.ByOthers) &&
          slotsAvoid(Origin, Stacks, Demand.ByThreads) &&
          slotsAvoid(Origin, Writable, Demand.ByOthers))
        return Origin;
    }
  }
  return 0;
}
