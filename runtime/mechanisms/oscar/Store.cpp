//===- Store.cpp - The slabs for one range of sizes -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Store.h"
#include "mechanisms/oscar/Fork.h"
#include "os/Memory.h"

namespace backstop::oscar {

static bool isMostlyPromising(const Slab &Source, size_t Offset, size_t Size) {
  size_t Tolerated = Size / BlockSize / 4;
  for (size_t At = Offset; At < Offset + Size; At += BlockSize)
    if (!Source.chunkAt(At).isPromising() && !Tolerated--)
      return false;
  return true;
}

Backing Store::findWindow(unsigned Tier, size_t Size) {
  Slab **Link = &First;
  for (; *Link; Link = &(*Link)->Next)
    for (size_t At = 0; At + Size <= (*Link)->size(); At += Size)
      if (isMostlyPromising(**Link, At, Size))
        return {*Link, At};

  // Growing keeps the mappings few. A limit may allow only what is needed.
  const size_t Ample = alignUp(max(TotalSize / 2, 4 * BlockSize), Size);
  if (!(*Link = Slab::create(Ample, this, shiftOfTier(Tier))) &&
      !(*Link = Slab::create(Size, this, shiftOfTier(Tier))))
    return {};
  TotalSize += (*Link)->size();
  return {*Link, 0};
}

void Store::noteBusy(Chunk &Part) {
  constexpr size_t MaxAllowance = (16 << 20) / BlockSize;
  if (Part.Is == Chunk::State::Resident)
    --Idle;
  else if (Part.Is == Chunk::State::Released)
    Allowance = min(Allowance + 1, MaxAllowance);
  Part.Is = Chunk::State::Resident;
}

void Store::noteIdle(Backing Place) {
  constexpr size_t AlwaysAllowed = 4;
  if (++Idle > AlwaysAllowed + Allowance)
    release(Place);
}

bool Store::release(Backing Place) {
  if (isForkUnderWay() ||
      failed(
          os::advise(Place.Source->base() + alignDown(Place.Offset, BlockSize),
                     BlockSize, os::Advice::DiscardShared)))
    return false;
  Place.Source->chunkAt(Place.Offset).Is = Chunk::State::Released;
  --Idle;
  return true;
}

bool Store::trim() {
  Allowance = 0;
  bool Released = false;
  for (Slab *Each = First; Each; Each = Each->Next)
    for (size_t At = 0; At < Each->size(); At += BlockSize)
      if (const Chunk &Part = Each->chunkAt(At);
          !Part.Used && Part.Is == Chunk::State::Resident)
        Released |= release({Each, At});
  return Released;
}

void Store::addUsage(heap::Usage &Total) const {
  for (const Slab *Each = First; Each; Each = Each->Next)
    for (size_t At = 0; At < Each->size(); At += BlockSize) {
      const Chunk &Part = Each->chunkAt(At);
      Total.InUse += Part.Used;
      Total.Held += Part.Is == Chunk::State::Resident ? BlockSize : 0;
    }
}

} // namespace backstop::oscar
