//===- Holes.cpp - Bags that map only their open runs ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Guards, margins and runs that are not open yet count against a limit on
// address space while they are mapped. As holes they do not, and an access
// still faults. The kernel does not choose a hole (see Arena.h), but a mapping
// at a given address may lie in one, so a bag never unmaps or replaces what is
// there.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/freeguard/Bag.h"
#include "mechanisms/freeguard/Guards.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::freeguard {

bool Bag::makeHole(uintptr_t From, size_t Size, size_t ProtectedCount) {
  if (!affordHole())
    return false;
  if (failed(os::unmap(From, Size))) {
    forgetGuard(Guard::Hole);
    return false;
  }
  forgetGuard(Guard::Mapping, ProtectedCount);
  GuardMappings -= ProtectedCount;
  ++HoleCount;
  return true;
}

bool Bag::makeHoles() {
  if (!SlotCount || !IsAccessible || !isDistant(Start))
    return false;
  const uint32_t Before = HoleCount;
  if (Margin && !IsMarginHole)
    IsMarginHole = makeHole(Start - Margin, Margin, 0);
  for (size_t I = 0; I < PageCount; ++I) {
    const size_t First = I;
    size_t ProtectedCount = 0;
    for (; I < PageCount && Pages[I] < Page::Hole; ++I)
      ProtectedCount += Pages[I] == Page::Protected;
    if (I > First && makeHole(Start + First * PageSize, (I - First) * PageSize,
                              ProtectedCount))
      __builtin_memset(Pages + First, int(Page::Hole), I - First);
  }
  return HoleCount != Before;
}

/// Maps a run in the hole at the bag's end. If no more holes can be afforded,
/// it maps the rest of the bag too.
bool Bag::mapRun(size_t FirstPage, size_t GuardPage) {
  const bool LeavesHole = affordHole();
  const size_t Count = (LeavesHole ? GuardPage : PageCount) - FirstPage;
  const uintptr_t From = Start + FirstPage * PageSize;
  const uintptr_t End = From + Count * PageSize;

  // A region that has been put in the hole keeps its granules.
  ScopedLock Lock(ArenaMutex);
  bool IsOwn = true;
  for (uintptr_t Each = alignDown(From, Granule); Each < End + LeavesHole;
       Each += Granule)
    IsOwn &= findExtent(Each) == this;
  if (!IsOwn || !mapAgain(From, End - From)) {
    forgetGuard(Guard::Hole, LeavesHole);
    return false;
  }
  HoleCount += LeavesHole;
  __builtin_memset(Pages + FirstPage, int(Page::Closed), Count);
  return true;
}

/// Unmaps all that is left of the bag.
void Bag::unmapAroundHoles() {
  uintptr_t From = Start - (IsMarginHole ? 0 : Margin);
  for (size_t I = 0; I <= PageCount; ++I) {
    if (I < PageCount && Pages[I] != Page::Hole)
      continue;
    const uintptr_t End = Start + I * PageSize;
    if (From < End) {
      forgetStacks(From, End - From);
      unmapPages(From, End - From);
    }
    From = End + PageSize;
  }
  forgetGuard(Guard::Hole, HoleCount);
  HoleCount = 0;
  IsMarginHole = false;
}

} // namespace backstop::freeguard
