//===- Reachable.cpp - The objects nearest to the roots -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Reachable.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/BlockMap.h"
#include "os/Maps.h"
#include "os/Peek.h"
#include "services/heap/Pages.h"

namespace backstop::oscar {

/// No more than this is read of a stack, and of an object or a module's data.
constexpr size_t StackReach = 256 << 10, DataReach = 16 << 20;

Object liveObjectAround(uintptr_t Address) {
  Block *Home = wasHandedOut(Address) ? entryOf(Address) : nullptr;
  const Object Found = isBlock(Home) ? objectAround(*Home, Address) : Object();
  return Found && Found.Known->IsLive ? Found : Object();
}

void Reachable::add(uintptr_t Address) {
  const Object New = liveObjectAround(Address);
  if (!New)
    return;
  const uintptr_t Start = New.start();
  uintptr_t *Table = Found + Capacity;
  constexpr uint64_t Mixer = 0x9e3779b97f4a7c15;
  size_t Slot = (Start * Mixer >> 24) % (2 * Capacity);
  for (; Table[Slot]; Slot = (Slot + 1) % (2 * Capacity))
    if (Table[Slot] == Start)
      return;
  Table[Slot] = Found[Count++] = Start;
  Allowance -= New.isAliased();
}

void Reachable::scan(uintptr_t Start, uintptr_t End) {
  Start = alignUp(Start, sizeof(uintptr_t));
  for (uintptr_t At = Start; At + sizeof(At) <= End; At += sizeof(At)) {
    if (!Allowance || Count == Capacity)
      return;
    if ((At == Start || At % PageSize == 0) && !isReadable(At))
      return;
    add(*reinterpret_cast<const uintptr_t *>(At));
  }
}

/// Scans the modules' data, or else the tops of other mappings, where stacks
/// and thread-local data lie.
void Reachable::scanMappings(bool WantsData) {
  MapsReader Maps;
  uintptr_t DataEnd = 0;
  for (Mapping Each; Maps.next(Each);) {
    // A module's zeroed data follows what is mapped from its file.
    const bool IsData = Each.Inode || Each.Start == DataEnd;
    DataEnd = IsData ? Each.End : 0;
    if (!Each.Writable || Each.Shared || wasHandedOut(Each.Start))
      continue;
    const size_t Size = Each.End - Each.Start;
    if (!WantsData)
      scan(Each.End - min(Size, StackReach), Each.End);
    else if (IsData)
      scan(Each.Start, Each.Start + min(Size, DataReach));
  }
}

void Reachable::follow() {
  for (; Followed < Count && Allowance; ++Followed)
    if (const Object Each = liveObjectAround(Found[Followed]))
      scan(Each.start(), Each.start() + min(Each.size(), DataReach));
}

Reachable::Reachable(size_t MaxAliased) : Capacity(2 * MaxAliased) {
  if (!(Found = reinterpret_cast<uintptr_t *>(heap::mapPages(length()))))
    return;
  Allowance = MaxAliased / 2;
  const auto Frame = uintptr_t(__builtin_frame_address(0));
  scan(Frame, Frame + StackReach);
  follow();
  Allowance += MaxAliased / 8 * 3;
  scanMappings(/*WantsData=*/true);
  follow();
  Allowance += MaxAliased / 8;
  scanMappings(/*WantsData=*/false);
  follow();
}

Reachable::~Reachable() {
  if (Found)
    heap::unmapPages(uintptr_t(Found), length());
}

} // namespace backstop::oscar
