//===- Slab.cpp - Shared memory -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Slab.h"
#include "core/Print.h"
#include "mechanisms/oscar/CopyFile.h"
#include "mechanisms/oscar/Limits.h"
#include "os/Memory.h"
#include "os/Signals.h"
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

bool Slab::insert(Slab *&Link, size_t Size, SlabList *Owner, unsigned Shift) {
  // If a signal handler forked before the slab is in its list, the child would
  // lack it, or share it with the parent. A sandbox may need its SIGSYS.
  const SignalSet Blocked = AllSignals & ~signalBit(SIGSYS);
  SignalSet Mask = 0;
  os::changeSignalMask(SIG_BLOCK, &Blocked, &Mask);
  Slab *New = create(Size, Owner, Shift);
  if (New) {
    New->Next = Link;
    Link = New;
  }
  os::setSignalMask(Mask);
  return New;
}

void Slab::destroy() {
  if (IsInFile)
    os::advise(Base, Size, os::Advice::DiscardShared);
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
  // A signal handler may fork while a chunk's count and its bits disagree.
  while (Length && !word(Offset + Length - WordSize))
    Length -= WordSize;
  return alignUp(Length, PageSize);
}

static void copyRange(uintptr_t To, uintptr_t From, size_t Size) {
  if (Size > PageSize) {
    populateSharedPages(From, Size);
    populateSharedPages(To, Size);
  }
  __builtin_memcpy(reinterpret_cast<void *>(To), reinterpret_cast<void *>(From),
                   Size);
}

bool Slab::isUntouched() const {
  for (size_t At = 0; At < Size; At += BlockSize)
    if (chunkAt(At).Is != Chunk::State::Fresh)
      return false;
  return true;
}

template <typename Function>
void Slab::forEachPartToCopy(const PageMap &Tables, Function Visit) {
  if (!Owner)
    return forEachTouchedPage(Tables, [&](uintptr_t Page) {
      // The child's page tables will not show that the page holds data.
      noteLent(Page - Base, PageSize);
      Visit(Page - Base, PageSize);
    });
  for (size_t At = 0; At < Size; At += BlockSize)
    if (chunkAt(At).Used)
      Visit(At, usedLength(At));
}

void Slab::copyToFile(const PageMap &Tables) {
  CopyIs = CopyKind::InFile;
  if (failed(Copy = growCopyFile(Size)))
    return;
  forEachPartToCopy(Tables, [&](size_t At, size_t Length) {
    if (failed(Copy))
      return;
    if (const long Error = writeCopyFile(Copy + At, Base + At, Length))
      Copy = Error;
  });
}

void Slab::makeCopy(const PageMap &Tables) {
  // No object will ever lie in it, and the sandbox would refuse the copy.
  if (Owner && isSharingRefused() && isUntouched())
    return;
  CopyIs = CopyKind::Mapped;
  Copy = os::mapShared(Size, MAP_NORESERVE);
  // Locked memory runs out with EAGAIN.
  if (Copy == -ENOMEM || Copy == -EAGAIN)
    return copyToFile(Tables);
  if (failed(Copy))
    return;
  forEachPartToCopy(Tables, [&](size_t At, size_t Length) {
    copyRange(Copy + At, Base + At, Length);
  });
  os::unmap(Copy + PageSize, Size - PageSize);
}

void Slab::dropCopy() {
  if (CopyIs == CopyKind::Mapped && !failed(Copy))
    unmapPages(Copy, PageSize);
  CopyIs = CopyKind::None;
  Copy = 0;
}

void Slab::adoptCopy() {
  long Result = Copy;
  IsInFile = CopyIs == CopyKind::InFile;
  if (CopyIs == CopyKind::None)
    Result = os::mapNoReplace(Base, Size);
  else if (!failed(Copy))
    Result =
        IsInFile ? mapCopyFile(Copy, Size, Base) : os::alias(Copy, Size, Base);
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
