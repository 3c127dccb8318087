//===- Arena.cpp - The addresses that objects get -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Arena.h"
#include "arch/x86_64/CPU.h"
#include "core/Print.h"
#include "mechanisms/oscar/BlockMap.h"
#include "mechanisms/oscar/Config.h"
#include "mechanisms/oscar/Limits.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "os/Random.h"
#include "services/heap/Pages.h"

using namespace backstop::heap;

namespace backstop::oscar {

Mutex ArenaMutex;

constexpr size_t TiB = size_t(1) << 40;

static uintptr_t ArenaStart;
static size_t FullSize;

/// These are offsets from ArenaStart, so that a scan does not take them for
/// pointers. Mark is where the next range begins. What lies between Mark and
/// Reserved is mapped, and inaccessible.
static size_t Mark, Reserved, HighestMark;
/// Counts the bytes taken since the start, or since addresses were last short.
static size_t TakenAtEase;

static uint64_t *PinnedSpans;
static unsigned Pass;
static thread_local unsigned ExhaustedPass;

/// An emulator takes time and memory for each page of a trial mapping, so only
/// the start is tried there.
static bool tryToPlaceArena(uintptr_t Start, size_t Size, size_t Tried) {
  if (Start + Tried > arch::AddressSpaceSize - TiB ||
      !os::isUnmapped(Start, os::isEmulated() ? PageSize : Tried))
    return false;
  FullSize = Size;
  __atomic_store_n(&ArenaStart, Start, __ATOMIC_RELEASE);
  return true;
}

static void placeArena() {
  const size_t Slide = alignDown(Random().next() % TiB, SpanSize);
  // The kernel puts nothing between a position-independent executable's break
  // and the libraries. What lies below is left to the shadow stack's mirror.
  uintptr_t Lowest = 88 * TiB;
  if (const uintptr_t Break = os::programBreak(); Break < 104 * TiB)
    Lowest = max(Lowest, alignUp(Break, TiB) + TiB);
  // A range is tried with room for the libraries to grow into.
  constexpr size_t Margin = 4 * TiB;
  for (size_t Size = MaxArenaSize; Size >= TiB; Size /= 2)
    if (tryToPlaceArena(Lowest + Slide, Size, Size + Margin))
      return;
  for (size_t Size = MaxArenaSize; Size >= TiB / 16; Size /= 2)
    for (uintptr_t Base = 88 * TiB; Base; Base -= 4 * TiB)
      if (tryToPlaceArena(Base + Slide, Size, Size))
        return;
  fatal("heap-setup", "the address space has no gap of 64 GiB for the heap");
}

size_t arenaSize() {
  const size_t Size = FullSize ? FullSize : MaxArenaSize;
  return Parameters->ArenaSize
             ? min(alignDown(Parameters->ArenaSize, SpanSize), Size)
             : Size;
}

static size_t bitmapSize() {
  return alignUp(arenaSize() / SpanSize / 8 + sizeof(uint64_t), PageSize);
}

static bool isPinned(size_t Offset) {
  const size_t Span = Offset / SpanSize;
  return PinnedSpans[Span / 64] >> Span % 64 & 1;
}

/// Returns the first offset from \p From on at which \p Size bytes are not
/// pinned. If there is none, the result leaves too little room for them.
static size_t findUnpinned(size_t From, size_t Size, size_t Alignment) {
  auto Align = [&](size_t Offset) {
    return alignUp(ArenaStart + Offset, Alignment) - ArenaStart;
  };
  From = Align(From);
  for (size_t At = From; PinnedSpans && At < From + Size && At < arenaSize();) {
    const bool IsTaken = isPinned(At);
    At = alignDown(At, SpanSize) + SpanSize;
    if (IsTaken)
      At = From = Align(At);
  }
  return From;
}

/// Moves the mark to \p Offset, and unmaps the reserved addresses that it
/// passes.
static void skipTo(size_t Offset) {
  if (const size_t End = min(Offset, Reserved); Mark < End)
    os::unmap(ArenaStart + Mark, End - Mark);
  Mark = Offset;
  Reserved = max(Reserved, Offset);
}

size_t mappingStep() {
  return __atomic_load_n(&TakenAtEase, __ATOMIC_RELAXED) < 8 * SpanSize
             ? BlockSize
             : SpanSize;
}

void dropReserve() {
  ScopedLock Lock(ArenaMutex);
  __atomic_store_n(&TakenAtEase, 0, __ATOMIC_RELAXED);
  if (Mark < Reserved && !failed(os::unmap(ArenaStart + Mark, Reserved - Mark)))
    Reserved = Mark;
}

/// Moves the mark to the start of \p Size reserved bytes.
static bool advance(size_t Size, size_t Alignment) {
  size_t From = Mark;
  for (size_t Stride = SpanSize;; Stride *= 2) {
    From = findUnpinned(From, Size, Alignment);
    if (From + Size > arenaSize()) {
      ExhaustedPass = Pass;
      noteShortage(Shortage::Addresses);
      return false;
    }
    const size_t First = max(From, Reserved);
    const size_t End = alignUp(From + Size, mappingStep());
    const long Error =
        First < End ? os::mapNoReplace(ArenaStart + First, End - First) : 0;
    if (!Error) {
      skipTo(From);
      Reserved = max(Reserved, End);
      return true;
    }
    if (Error != -EEXIST) {
      noteMappingError(Error);
      return false;
    }
    // The program has put a mapping of its own there.
    From = alignDown(First, SpanSize) + Stride;
  }
}

uintptr_t takeRange(size_t Size, size_t Alignment) {
  ScopedLock Lock(ArenaMutex);
  if (!ArenaStart)
    placeArena();
  if (!advance(Size, Alignment))
    return 0;
  const uintptr_t Start = ArenaStart + Mark;
  if (!coverBlocks(Start, Size))
    return 0;
  setEntries(Start, Start + Size, placeholder());
  __atomic_store_n(&TakenAtEase, TakenAtEase + Size, __ATOMIC_RELAXED);
  Mark += Size;
  __atomic_store_n(&HighestMark, max(HighestMark, Mark), __ATOMIC_RELAXED);
  return Start;
}

void forgetRange(uintptr_t Start, size_t Size) {
  ScopedLock Lock(ArenaMutex);
  setEntries(Start, Start + Size, nullptr);
  uncoverBlocks(Start, Size);
}

void shortenRange(uintptr_t Start, size_t Size, size_t NewSize) {
  ScopedLock Lock(ArenaMutex);
  setEntries(alignUp(Start + NewSize, BlockSize), Start + Size, nullptr);
  // This cannot fail, because the room is there.
  coverBlocks(Start, NewSize);
  uncoverBlocks(Start, Size);
}

void cancelRange(uintptr_t Start, size_t Size) {
  ScopedLock Lock(ArenaMutex);
  setEntries(Start, Start + Size, nullptr);
  uncoverBlocks(Start, Size);
  os::unmap(Start, Size);
  // Requests that are too big for memory must not use up addresses.
  if (Start + Size == ArenaStart + Mark) {
    skipTo(Reserved);
    Mark = Reserved = Start - ArenaStart;
  }
}

bool wasHandedOut(uintptr_t Address) {
  return Address - __atomic_load_n(&ArenaStart, __ATOMIC_ACQUIRE) <
         __atomic_load_n(&HighestMark, __ATOMIC_RELAXED);
}

bool overlapsHandedOut(uintptr_t Start, size_t Size) {
  const uintptr_t First = __atomic_load_n(&ArenaStart, __ATOMIC_ACQUIRE);
  return wasHandedOut(Start) || (First > Start && First - Start < Size);
}

bool isRetired(uintptr_t Start) {
  const size_t Offset = Start - ArenaStart;
  const Block *Entry = entryOf(Start);
  return Offset < HighestMark && (Offset < Mark || Offset >= Reserved) &&
         (!Entry || Entry == tombstone());
}

bool hasRestarted() { return ExhaustedPass != Pass; }

NextPass::NextPass()
    : Start(ArenaStart), SpanCount(arenaSize() / SpanSize),
      Pinned(reinterpret_cast<uint64_t *>(mapPages(bitmapSize()))) {}

NextPass::~NextPass() {
  if (Pinned)
    unmapPages(uintptr_t(Pinned), bitmapSize());
}

size_t NextPass::begin() {
  size_t Free = SpanCount;
  for (size_t I = 0; I <= SpanCount / 64; ++I)
    Free -= __builtin_popcountl(Pinned[I]);
  uint64_t *Old = PinnedSpans;
  PinnedSpans = Pinned;
  Pinned = Old;
  skipTo(Reserved);
  Mark = Reserved = 0;
  ++Pass;
  return Free * SpanSize;
}

} // namespace backstop::oscar
