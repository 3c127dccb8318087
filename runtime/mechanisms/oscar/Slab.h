//===- Slab.h - Shared memory -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A slab is the shared memory behind small objects. It is mapped once, and
// aliased from there by mremap, so it needs no descriptor. A child inherits
// neither, but only a copy that the fork handlers make.
//
// A bitmap says which granules are taken. Objects of several sizes are mixed,
// so that they can all use the same views. None spans two words of the bitmap.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_SLAB_H
#define BACKSTOP_MECHANISMS_OSCAR_SLAB_H

#include "mechanisms/oscar/Block.h"
#include "mechanisms/oscar/PageMap.h"
#include "os/Memory.h"

namespace backstop::oscar {

class SlabList;

/// Maps shared memory that no child inherits. Returns its address or an error.
long mapShared(size_t Size);
/// Maps \p From again at \p To, replacing what is there. Returns \p To or an
/// error.
long mapAlias(Backing From, size_t Size, uintptr_t To);

/// Describes the part of a slab that one block aliases.
struct Chunk {
  enum class State : uint8_t { Fresh, Released, Resident };

  /// Both are in bytes. The chunk has enough room to be worth a new block only
  /// while Used is at most Ceiling.
  uint32_t Used, Ceiling;
  State Is;

  bool isWorthAliasing() const { return Used <= Ceiling; }
};

class Slab {
public:
  /// Makes a slab and links it into a list at \p Link, or returns false. \p
  /// Size is a multiple of BlockSize. A pool's slab has no \p Owner, and its
  /// bitmap marks the pages that have ever been lent.
  static bool insert(Slab *&Link, size_t Size, SlabList *Owner, unsigned Shift);
  void destroy();

  uintptr_t base() const { return Base; }
  size_t size() const { return Size; }
  SlabList *owner() const { return Owner; }
  Chunk &chunkAt(size_t Offset) const { return Chunks[Offset / BlockSize]; }

  /// Searches from \p From to \p End for \p Length free bytes. Returns their
  /// offset, or else \p End, which must lie at the end of a word of the bitmap.
  size_t find(size_t From, size_t End, size_t Length, size_t Alignment) const;

  /// Whether the object that ends at \p End can grow by \p Length bytes.
  bool canExtend(size_t End, size_t Length) const {
    return (End >> Shift) % 64 &&
           (End >> Shift) % 64 + (Length >> Shift) <= 64 &&
           !(word(End) & bitsOf(End, Length));
  }

  /// Takes free bytes, or frees taken ones.
  void flip(size_t Offset, size_t Length) {
    word(Offset) ^= bitsOf(Offset, Length);
  }

  /// Calls \p Visit with the address and the length of each range in use.
  template <typename Function> void forEachUsedRange(Function Visit) const {
    for (size_t At = 0; At < Size; At += size_t(64) << Shift)
      forEachRun(word(At), [&](uint64_t Run) {
        Visit(Base + At + (size_t(__builtin_ctzl(Run)) << Shift),
              size_t(__builtin_popcountl(Run)) << Shift);
      });
  }

  /// Marks pages of a pool's slab as lent, since writes through an alias leave
  /// no trace in the slab's own page tables.
  void noteLent(size_t Offset, size_t Length);

  /// Calls \p Visit with each page of a pool's slab that may hold data.
  template <typename Function>
  void forEachTouchedPage(const PageMap &Tables, Function Visit) const {
    const bool MayBeSwapped = os::hasSwap();
    Tables.forEachPage(Base, Size, [&](uintptr_t Page, bool IsPresent) {
      if (IsPresent || MayBeSwapped ||
          word(Page - Base) & bitsOf(Page - Base, PageSize))
        Visit(Page);
    });
  }

  /// Copies the memory for the next child. A failure is left for the child to
  /// report, because a fork handler cannot refuse.
  void makeCopy(const PageMap &Tables);
  void dropCopy();
  /// In the child, maps the copy where the slab was.
  void adoptCopy();

  /// Links the slabs of one list, oldest first.
  Slab *Next;

private:
  static Slab *create(size_t Size, SlabList *Owner, unsigned Shift);
  bool isUntouched() const;
  /// Returns the length of the chunk at \p Offset up to its last page in use.
  size_t usedLength(size_t Offset) const;
  /// Calls \p Visit with the offset and the length of each part that a child
  /// needs.
  template <typename Function>
  void forEachPartToCopy(const PageMap &Tables, Function Visit);
  void copyToFile(const PageMap &Tables);
  uint64_t &word(size_t Offset) const { return Bits[(Offset >> Shift) / 64]; }
  uint64_t bitsOf(size_t Offset, size_t Length) const {
    return bitRange((Offset >> Shift) % 64, Length >> Shift);
  }

  uintptr_t Base;
  size_t Size, MetadataSize;
  enum class CopyKind : uint8_t { None, Mapped, InFile };
  CopyKind CopyIs;
  /// Whether the slab itself is part of a file, which outlasts its mapping.
  bool IsInFile;
  /// This is an error, the copy's offset in the file of CopyFile.h, or the
  /// address of its first page. No more of it stays mapped, since a limit on
  /// addresses would count that.
  long Copy;
  SlabList *Owner;
  unsigned Shift;
  Chunk *Chunks;
  uint64_t *Bits;
};

inline size_t Slab::find(size_t From, size_t End, size_t Length,
                         size_t Alignment) const {
  const size_t Count = Length >> Shift, WordSize = size_t(64) << Shift;
  uint64_t Starts = ~uint64_t(0);
  if (const size_t Step = Alignment >> Shift; Step > 1)
    Starts /= bitRange(0, Step);
  uint64_t Allowed = Starts & ~uint64_t(0) << (From >> Shift) % 64;
  for (size_t At = alignDown(From, WordSize); At < End;
       At += WordSize, Allowed = Starts) {
    const uint64_t Taken = word(At);
    uint64_t Fits = ~Taken;
    for (size_t Have = 1; Have < Count; Have *= 2)
      Fits &= Fits >> min(Have, Count - Have);
    if (!(Fits &= Allowed))
      continue;
    // Leave a gap that a later view can fill with objects of this size.
    const unsigned First = __builtin_ctzl(Fits);
    const uint64_t Below = Taken & ~(~uint64_t(0) << First);
    const unsigned Gap = First - (Below ? 64 - __builtin_clzl(Below) : 0);
    const unsigned Odd = Gap ? Gap % unsigned(Count) : 0;
    if (!Odd)
      return At + (size_t(First) << Shift);
    const size_t Better = First + Count - Odd;
    if (Better < 64 && Fits >> Better & 1)
      return At + (Better << Shift);
    // Otherwise leave this gap whole, unless it is an alignment's doing.
    if (Alignment >> Shift > 1)
      return At + (size_t(First) << Shift);
    if (const uint64_t Later = Fits & ~(Fits << 1) & ~bitRange(0, First + 1))
      return At + (size_t(__builtin_ctzl(Later)) << Shift);
  }
  return End;
}

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_SLAB_H
