//===- DeadStacks.cpp - Giving back the shadow of freed stacks ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/DeadStacks.h"
#include "core/Hooks.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/BlockMap.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

namespace backstop::oscar {

/// A page table of a shadow serves two spans, at any alignment. It can go only
/// if one range covers them, so a range reaches this many blocks to each side.
constexpr size_t Reach = 2 * SpanSize / BlockSize + 1;

/// Whether the program has put a mapping of its own among retired blocks.
static bool hasOtherMapping(uintptr_t Start, uintptr_t End) {
  for (uintptr_t At = Start; At < End; At += BlockSize) {
    const uintptr_t First = At;
    while (At < End && !entryOf(At))
      At += BlockSize;
    if (First < At && !os::isUnmapped(First, At - First))
      return true;
  }
  return false;
}

/// Tells of each run of retired blocks from \p First to \p End, or just below.
static void announceRetired(size_t First, size_t End) {
  for (size_t Block = First - hook::RetiredReach / BlockSize; Block < End;
       ++Block) {
    const size_t Start = Block;
    while (Block < End && isRetired(Block * BlockSize))
      ++Block;
    if (Start < Block && !hasOtherMapping(Start * BlockSize, Block * BlockSize))
      for (auto *Retire : hook::RetireAddresses)
        Retire(Start * BlockSize, (Block - Start) * BlockSize);
  }
}

void DeadStacks::flush() {
  const heap::ScopedLock Lock(ArenaMutex);
  for (unsigned I = 0; I < RunCount;) {
    size_t First = Runs[I].First, End = First, Limit = Runs[I++].End + Reach;
    for (; End < Limit && isRetired(End * BlockSize); ++End)
      for (; I < RunCount && Runs[I].First <= End; ++I)
        Limit = max(Limit, Runs[I].End + Reach);
    // After a scan, the blocks may be in use again.
    if (First == End)
      continue;
    for (Limit = First - Reach;
         First > Limit && isRetired((First - 1) * BlockSize);)
      --First;
    if (!hasOtherMapping(First * BlockSize, End * BlockSize))
      heap::forgetStacks(First * BlockSize, (End - First) * BlockSize);
    if (hook::RetireAddresses.first())
      announceRetired(First, End);
  }
  RunCount = BlockCount = 0;
}

void DeadStacks::add(uintptr_t Start, uintptr_t End) {
  if (!hook::ForgetStack.first())
    return;
  const Run New = {uint32_t(Start / BlockSize), uint32_t(End / BlockSize)};
  unsigned I = RunCount++;
  for (; I && Runs[I - 1].First > New.First; --I)
    Runs[I] = Runs[I - 1];
  Runs[I] = New;
  if ((BlockCount += New.End - New.First) >= BatchSize)
    flush();
}

} // namespace backstop::oscar
