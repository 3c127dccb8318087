//===- SlabList.cpp - The slabs for one range of sizes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/SlabList.h"
#include "os/Memory.h"

namespace backstop::oscar {

static bool isMostlyWorthAliasing(const Slab &Source, size_t Offset,
                                  size_t Size) {
  size_t Tolerated = Size / BlockSize / 4;
  for (size_t At = Offset; At < Offset + Size; At += BlockSize)
    if (!Source.chunkAt(At).isWorthAliasing() && !Tolerated--)
      return false;
  return true;
}

Backing SlabList::findRange(unsigned Tier, size_t Size) {
  Slab **Link = &First;
  for (; *Link; Link = &(*Link)->Next)
    for (size_t At = 0; At + Size <= (*Link)->size(); At += Size)
      if (isMostlyWorthAliasing(**Link, At, Size))
        return {*Link, At};

  // Growing keeps the mappings few. A limit may allow only what is needed.
  const size_t Ample =
      alignUp(max(TotalSize / 8, min(TotalSize + 1, 4 * BlockSize)), Size);
  if (!Slab::insert(*Link, Ample, this, shiftOfTier(Tier)) &&
      !Slab::insert(*Link, Size, this, shiftOfTier(Tier)))
    return {};
  TotalSize += (*Link)->size();
  return {*Link, 0};
}

void SlabList::noteBusy(Chunk &Part) {
  constexpr size_t MaxAllowance = (16 << 20) / BlockSize;
  if (Part.Is == Chunk::State::Resident)
    --Idle;
  else if (Part.Is == Chunk::State::Released)
    Allowance = min(Allowance + 1, MaxAllowance);
  Part.Is = Chunk::State::Resident;
}

void SlabList::noteIdle(Backing Place) {
  constexpr size_t AlwaysAllowed = 4;
  if (++Idle > AlwaysAllowed + Allowance)
    release(Place);
}

bool SlabList::release(Backing Place) {
  if (failed(
          os::advise(Place.Source->base() + alignDown(Place.Offset, BlockSize),
                     BlockSize, os::Advice::DiscardShared)))
    return false;
  Place.Source->chunkAt(Place.Offset).Is = Chunk::State::Released;
  --Idle;
  return true;
}

bool SlabList::trim() {
  Allowance = 0;
  bool Released = false;
  for (Slab *Each = First; Each; Each = Each->Next)
    for (size_t At = 0; At < Each->size(); At += BlockSize)
      if (const Chunk &Part = Each->chunkAt(At);
          !Part.Used && Part.Is == Chunk::State::Resident)
        Released |= release({Each, At});
  return Released;
}

static bool isAliased(const Slab &Memory, const View *Views) {
  while (Views && Views->Memory.Source != &Memory)
    Views = Views->Next;
  return Views;
}

bool SlabList::unmapUnused(const View *Views) {
  const size_t Before = TotalSize;
  for (Slab **Link = &First; Slab *Each = *Link;) {
    if (isAliased(*Each, Views)) {
      Link = &Each->Next;
      continue;
    }
    for (size_t At = 0; At < Each->size(); At += BlockSize)
      Idle -= Each->chunkAt(At).Is == Chunk::State::Resident;
    TotalSize -= Each->size();
    *Link = Each->Next;
    Each->destroy();
  }
  return TotalSize < Before;
}

void SlabList::addUsage(heap::Usage &Total) const {
  for (const Slab *Each = First; Each; Each = Each->Next)
    for (size_t At = 0; At < Each->size(); At += BlockSize) {
      const Chunk &Part = Each->chunkAt(At);
      Total.InUse += Part.Used;
      Total.Held += Part.Is == Chunk::State::Resident ? BlockSize : 0;
    }
}

} // namespace backstop::oscar
