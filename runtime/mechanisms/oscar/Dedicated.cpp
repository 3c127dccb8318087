//===- Dedicated.cpp - Objects with a view of their own -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Dedicated.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/Revoke.h"
#include "mechanisms/oscar/SubheapBase.h"
#include "os/Memory.h"

namespace backstop::oscar {

static Object occupy(ViewList &Views, View &Own, size_t Offset, size_t Size,
                     heap::Family From) {
  Block &Home = Views.addBlock(Own, 1, 0);
  Home.Open = 0;
  Home.Held = 1;
  *Home.records(0) = Record::live(Offset, 0, From);
  Own.DedicatedSize = Size;
  Views.leave(Own);
  return {&Home, Home.records(0), 0};
}

/// Another thread can fault before the call that takes the pages has returned,
/// and is reported only if the object counts as freed by then.
static void setLive(Object Which, bool IsLive) {
  Which.Home->Held = Which.Known->IsLive = IsLive;
}

static void vacate(Block &Home) {
  setEntry(Home.Start, nullptr);
  Home.Owner->Views.removeBlock(Home);
}

/// Looking for the addresses of a huge object may take scans, and stops the
/// program if they fail. So the kernel is asked first if it has the memory.
static bool mayHaveMemory(size_t Size) {
  constexpr size_t HugeSize = size_t(1) << 30;
  if (Size < HugeSize)
    return true;
  const uintptr_t Trial = heap::mapPages(Size);
  if (Trial) {
    heap::unmapPages(Trial, Size);
    return true;
  }
  noteMappingError(-ENOMEM);
  if (const size_t Limit = knownAddressLimit();
      latestShortage() == Shortage::Memory && (!~Limit || Size >= Limit))
    noteShortage(Shortage::Hopeless);
  return false;
}

Object allocateDedicated(SubheapBase &Owner, Backing Memory,
                         const Request &Wanted) {
  noteShortage(Shortage::Hopeless);
  if (Wanted.Size > arenaSize() / 2 || Wanted.Alignment > arenaSize() / 2 ||
      (!Memory.Source && !mayHaveMemory(Wanted.Size)) ||
      !Owner.Views.prepareBlock(Owner, View::Kind::Dedicated, 1))
    return {};
  const size_t Offset = Memory.Offset % PageSize;
  View *Own = Owner.Views.open(
      View::Kind::Dedicated, {Memory.Source, Memory.Offset - Offset},
      alignUp(Offset + max<size_t>(Wanted.Size, 1), BlockSize),
      Wanted.Alignment);
  return Own ? occupy(Owner.Views, *Own, Offset, Wanted.Size, Wanted.From)
             : Object();
}

static void linger(Block &Home) {
  auto &Queue = Home.Owner->Lingering;
  (Queue.Count++ ? Queue.Last->Next : Queue.First) = &Home;
  Queue.Last = &Home;
}

void unmapLingering(SubheapBase &Owner, size_t Tries) {
  auto &Queue = Owner.Lingering;
  for (Tries = min(Tries, Queue.Count); Tries; --Tries) {
    Block &Home = *Queue.First;
    Queue.First = Home.Next;
    // So many must lie in long rows, which one split lets go.
    const bool AreTooMany = Queue.Count-- > 4 * knownMappingLimit();
    if (unmapDedicated(*Home.Parent, AreTooMany || areMappingsPlentiful()))
      vacate(Home);
    else
      linger(Home);
  }
}

void freeDedicated(Object Freed) {
  Block &Home = *Freed.Home;
  SubheapBase &Owner = *Home.Owner;
  setLive(Freed, false);
  if (revokeDedicated(*Home.Parent))
    vacate(Home);
  else
    linger(Home);
  unmapLingering(Owner, 2);
}

Object resizeDedicated(Object Old, size_t Size) {
  SubheapBase &Owner = *Old.Home->Owner;
  View &From = *Old.Home->Parent;
  const size_t Length = From.End - From.Start;
  if (Size <= MaxBulkSize || Size > arenaSize() / 4)
    return {};
  if (Size <= Length && Size > Length / 2) {
    From.DedicatedSize = Size;
    return Old;
  }
  // Room to spare keeps growth by small steps linear in time.
  const size_t NewLength =
      alignUp(Size > Length ? Size + Size / 4 : Size, BlockSize);
  if (!mayRemap() || (NewLength > Length && !mayHaveMemory(NewLength - Length)))
    return {};
  View *To =
      Owner.Views.prepareBlock(Owner, View::Kind::Dedicated, 1)
          ? Owner.Views.reserve(View::Kind::Dedicated, NewLength, BlockSize)
          : nullptr;
  if (!To)
    return {};
  setLive(Old, false);
  if (failed(os::move(From.Start, Length, To->Start, NewLength))) {
    setLive(Old, true);
    Owner.Views.cancel(*To);
    return {};
  }
  vacate(*Old.Home);
  return occupy(Owner.Views, *To, 0, Size, heap::Family::Malloc);
}

} // namespace backstop::oscar
