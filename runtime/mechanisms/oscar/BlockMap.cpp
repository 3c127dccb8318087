//===- BlockMap.cpp - From an address to its block ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/BlockMap.h"
#include "mechanisms/oscar/Metadata.h"

namespace backstop::oscar {

BACKSTOP_SPARSE_TABLE MapLeaf *MapRoot[MapRootLength];

static MapLeaf *SpareLeaves;
static MetadataSource Source;

bool coverBlocks(uintptr_t Start, size_t Size) {
  // Reading a fresh page before writing it would cost a second page fault.
  static bool HasLeaf;
  for (uintptr_t At = Start; At < Start + Size;
       At = alignDown(At, MapLeaf::Reach) + MapLeaf::Reach) {
    MapLeaf *Leaf = HasLeaf ? leafOf(At) : nullptr;
    if (!Leaf && (Leaf = SpareLeaves))
      SpareLeaves = Leaf->NextSpare;
    if (!Leaf && !(Leaf = static_cast<MapLeaf *>(Source.cut(sizeof(*Leaf))))) {
      uncoverBlocks(Start, At - Start);
      return false;
    }
    ++Leaf->Users;
    HasLeaf = true;
    __atomic_store_n(&leafOf(At), Leaf, __ATOMIC_RELEASE);
  }
  return true;
}

void uncoverBlocks(uintptr_t Start, size_t Size) {
  for (uintptr_t At = Start; At < Start + Size;
       At = alignDown(At, MapLeaf::Reach) + MapLeaf::Reach) {
    MapLeaf *Leaf = leafOf(At);
    if (--Leaf->Users)
      continue;
    __atomic_store_n(&leafOf(At), nullptr, __ATOMIC_RELEASE);
    Leaf->NextSpare = SpareLeaves;
    SpareLeaves = Leaf;
  }
}

} // namespace backstop::oscar
