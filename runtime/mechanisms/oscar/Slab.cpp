//===- Slab.cpp - Shared memory -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Slab.h"
#include "core/Print.h"
#include "mechanisms/oscar/Limits.h"
#include "os/Memory.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::oscar {

long mapShared(size_t Size) {
  const long Start = os::mapShared(Size, MAP_NORESERVE);
  if (failed(Start))
    return Start;
  const long Result = os::advise(Start, Size, os::Advice::ExcludeFromFork);
  if (!failed(Result))
    return Start;
  os::unmap(Start, Size);
  return Result;
}

long mapAlias(Backing From, size_t Size, uintptr_t To) {
  if (!mayRemap())
    return -EPERM;
  return os::alias(From.Source->base() + From.Offset, Size, To);
}

Slab *Slab::create(size_t Size, SlabList *Owner, unsigned Shift) {
  const size_t ChunksSize =
      Owner ? alignUp(Size / BlockSize * sizeof(Chunk), 64) : 0;
  const size_t MetadataSize =
      alignUp(sizeof(Slab) + ChunksSize + (Size >> Shift) / 8, PageSize);
  const uintptr_t Metadata = mapPages(MetadataSize);
  const long Base = Metadata ? mapShared(Size) : -ENOMEM;
  if (failed(Base)) {
    noteMappingError(Base);
    if (Metadata)
      unmapPages(Metadata, MetadataSize);
    return nullptr;
  }
  countMappings(2);
  auto *New = reinterpret_cast<Slab *>(Metadata);
  New->Base = Base;
  New->Size = Size;
  New->MetadataSize = MetadataSize;
  New->Owner = Owner;
  New->Shift = Shift;
  New->Chunks = reinterpret_cast<Chunk *>(New + 1);
  New->Bits =
      reinterpret_cast<uint64_t *>(Metadata + sizeof(Slab) + ChunksSize);
  // Making or splitting a huge page would empty the page tables.
  if (!Owner)
    os::advise(Base, Size, os::Advice::NoHugePages);
  return New;
}

void Slab::destroy() {
  countMappings(-2);
  unmapPages(Base, Size);
  unmapPages(uintptr_t(this), MetadataSize);
}

void Slab::noteLent(size_t Offset, size_t Length) {
  for (size_t At = alignDown(Offset, PageSize); At < Offset + Length;
       At += PageSize)
    word(At) |= bitsOf(At, PageSize);
}

size_t Slab::usedLength(size_t Offset) const {
  const size_t WordSize = size_t(64) << Shift;
  size_t Length = BlockSize;
  while (!word(Offset + Length - WordSize))
    Length -= WordSize;
  return alignUp(Length, PageSize);
}

static void copyRange(uintptr_t To, uintptr_t From, size_t Size) {
  populateSharedPages(From, Size);
  populateSharedPages(To, Size);
  __builtin_memcpy(reinterpret_cast<void *>(To), reinterpret_cast<void *>(From),
                   Size);
}

bool Slab::isUntouched() const {
  for (size_t At = 0; At < Size; At += BlockSize)
    if (chunkAt(At).Is != Chunk::State::Fresh)
      return false;
  return true;
}

void Slab::makeCopy(const PageMap &Tables) {
  // No object will ever lie in it, and the sandbox would refuse the copy.
  if (Owner && isSharingRefused() && isUntouched())
    return;
  if (failed(Copy = os::mapShared(Size, MAP_NORESERVE)))
    return;
  if (!Owner)
    forEachTouchedPage(Tables, [&](uintptr_t Page) {
      // The child's page tables will not show that the page holds data.
      noteLent(Page - Base, PageSize);
      __builtin_memcpy(reinterpret_cast<void *>(Copy + (Page - Base)),
                       reinterpret_cast<void *>(Page), PageSize);
    });
  for (size_t At = 0; Owner && At < Size; At += BlockSize)
    if (chunkAt(At).Used)
      copyRange(Copy + At, Base + At, usedLength(At));
  os::unmap(Copy + PageSize, Size - PageSize);
}

void Slab::dropCopy() {
  if (Copy > 0)
    unmapPages(Copy, PageSize);
  Copy = 0;
}

void Slab::adoptCopy() {
  long Result = Copy;
  if (!Copy)
    Result = os::mapNoReplace(Base, Size);
  else if (!failed(Copy))
    Result = os::alias(Copy, Size, Base);
  if (!failed(Result))
    Result = os::advise(Base, Size, os::Advice::ExcludeFromFork);
  if (failed(Result))
    fatal(
        "fork-failed",
        "the child cannot have a copy of the heap: %s\nHINT: raise ulimit -v, "
        "have the sandbox allow mremap and MAP_SHARED, or use posix_spawn.",
        describeError(Result));
  if (!Owner)
    os::advise(Base, Size, os::Advice::NoHugePages);
  dropCopy();
}

} // namespace backstop::oscar
