//===- BlockMap.h - From an address to its block ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An entry is null if no view has mapped its addresses. It
// changes under the lock of its view's subheap. Without that lock, a lookup may
// give any block, so the reader locks that block's subheap and looks again.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_BLOCKMAP_H
#define BACKSTOP_MECHANISMS_OSCAR_BLOCKMAP_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

/// Returns the entry that stands for a dead block that is still mapped.
inline Block *tombstone() { return reinterpret_cast<Block *>(alignof(Block)); }
/// Returns the entry for the part of a view that lies beyond its blocks.
inline Block *placeholder() {
  return reinterpret_cast<Block *>(2 * alignof(Block));
}
inline bool isBlock(const Block *Entry) {
  return uintptr_t(Entry) > uintptr_t(placeholder());
}

/// These make room for the entries of a range, and release that room. Both need
/// ArenaMutex. The entries must be null again before the release.
bool coverBlocks(uintptr_t Start, size_t Size);
void uncoverBlocks(uintptr_t Start, size_t Size);

struct MapLeaf {
  static constexpr size_t Length = 4096, Reach = Length * BlockSize;

  /// Counts the ranges that have entries in this leaf.
  size_t Users;
  MapLeaf *NextSpare;
  Block *Entries[Length];
};

constexpr size_t MapRootLength = MaxArenaSize / MapLeaf::Reach;
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it has no initialiser.
extern MapLeaf *MapRoot[MapRootLength] __attribute__((visibility("hidden")));

inline MapLeaf *&leafOf(uintptr_t Address) {
  return MapRoot[Address / MapLeaf::Reach % MapRootLength];
}

/// Returns the entry for \p Address, whose top bits are ignored.
inline Block *entryOf(uintptr_t Address) {
  MapLeaf *Leaf = __atomic_load_n(&leafOf(Address), __ATOMIC_ACQUIRE);
  if (!Leaf)
    return nullptr;
  return __atomic_load_n(&Leaf->Entries[Address / BlockSize % MapLeaf::Length],
                         __ATOMIC_ACQUIRE);
}

inline void setEntry(uintptr_t Address, Block *Entry) {
  __atomic_store_n(
      &leafOf(Address)->Entries[Address / BlockSize % MapLeaf::Length], Entry,
      __ATOMIC_RELEASE);
}

inline void setEntries(uintptr_t Start, uintptr_t End, Block *Entry) {
  for (uintptr_t At = Start; At < End; At += BlockSize)
    setEntry(At, Entry);
}

/// Calls \p Visit with the address and the entry of each of a view's blocks.
template <typename Function>
void forEachEntry(const View &Parent, Function Visit) {
  for (uintptr_t At = Parent.Start; At < Parent.Frontier; At += BlockSize)
    if (Block *Entry = entryOf(At))
      Visit(At, Entry);
}

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_BLOCKMAP_H
