//===- CopyStore.cpp - Hidden memory for saved return addresses -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy is a list of equal chunks, which are known by number and are reused
// but never unmapped. They lie in segments that double in size.
//
// Where there is a mirror, a segment is the slots of addresses that are
// reserved for the purpose, so a copy is as well hidden, and isolated, as its
// original. Otherwise it comes from hook::MapCopyMemory.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/CopyStore.h"
#include "core/Hooks.h"
#include "core/Print.h"
#include "os/Lock.h"
#include "os/Memory.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"

using namespace backstop;

static constexpr size_t ChunkSize = 512;

struct backstop::CopyChunk {
  /// Zero unless this is the first chunk of a live copy.
  CopyHandle Handle;
  /// The number of the next chunk of the copy or of the free list, or zero.
  uint32_t Next;
  alignas(uint64_t) char Bytes[ChunkSize - 2 * sizeof(uint64_t)];
};
static_assert(sizeof(CopyChunk) == ChunkSize);

static constexpr size_t Payload = sizeof(CopyChunk::Bytes);

/// Segment K holds the chunks whose numbers have K + 1 bits. The first ones
/// would be too small to be worth a mapping, so the numbers start here.
static constexpr uint32_t FirstNumber = 128;

namespace backstop {
struct ChunkStore {
  CopyChunk *Segments[32];
  /// The first free chunk's number, below a count of the list's changes.
  uint64_t FreeList;
  /// How many chunks have ever been used, and how many copies made.
  uint32_t Used, Serial;
};

// These three are all that touches Location.

/// Returns null until the first copy is made.
ChunkStore *findStore() BACKSTOP_SHARED(mirror_find_copy_store);
ChunkStore &requireStore() BACKSTOP_SHARED(mirror_require_copy_store);
/// Returns the number of a chunk that was free.
uint32_t takeChunk(ChunkStore &S) BACKSTOP_SHARED(mirror_take_copy_chunk);
} // namespace backstop

namespace {
/// Where the store is, in a form that does not give the mirror away.
struct StoreLocation {
  /// Relative to the origin if the store is in the mirror.
  uintptr_t Address;
  bool IsInMirror;
};
} // namespace

BACKSTOP_SEALED_ON_DEMAND static Sealed<StoreLocation> Location;
/// Held while the store is made, or gains a segment.
static Lock Grower;

/// The memory may hold what an earlier stack left in its slots.
static uintptr_t obtainMemory(size_t Size, bool InMirror) {
  if (!InMirror) {
    if (auto *Map = hook::MapCopyMemory.first())
      return Map(alignUp(Size, PageSize));
    fatal("bad-stack-copy", "the library that holds the saved return addresses "
                            "has been unloaded");
  }
  const long Reserved =
      os::map(0, 2 * (Size + 2 * ChunkSize), PROT_NONE, MAP_NORESERVE);
  if (failed(Reserved))
    fatal("shadow-setup-failed",
          "there is no room for %zu KiB more of saved return addresses\nHINT: "
          "release the copies that are done with, or raise ulimit -v",
          Size / 1024);
  return alignUp(processOrigin() + Reserved / 2 + 8, ChunkSize);
}

/// Maps \p Object, which obtainMemory() has placed in the mirror, before its
/// first use.
template <typename T> static void mapInMirror(T *Object) {
  const uintptr_t Owner = ownerOf(processOrigin(), uintptr_t(Object));
  requireSlots({Owner, Owner + 2 * sizeof(T)});
}

ChunkStore *backstop::findStore() {
  uintptr_t Address = __atomic_load_n(&Location->Address, __ATOMIC_ACQUIRE);
  if (Address && Location->IsInMirror)
    Address += processOrigin();
  return reinterpret_cast<ChunkStore *>(Address);
}

ChunkStore &backstop::requireStore() {
  if (!findStore())
    changeAlone(Grower, [] {
      if (findStore())
        return;
      const bool InMirror = Process->HasMirror;
      uintptr_t Address = obtainMemory(sizeof(ChunkStore), InMirror);
      auto *Store = reinterpret_cast<ChunkStore *>(Address);
      if (InMirror)
        mapInMirror(Store);
      *Store = {};
      StoreLocation &New = Location.unseal();
      New.IsInMirror = InMirror;
      __atomic_store_n(&New.Address, Address - (InMirror ? processOrigin() : 0),
                       __ATOMIC_RELEASE);
      Location.seal();
    });
  return *findStore();
}

static unsigned segmentOf(uint32_t Number) {
  return 31 - __builtin_clz(Number);
}

/// Returns null if the chunk's segment is not there yet.
static CopyChunk *findChunk(const ChunkStore &S, uint32_t Number) {
  unsigned Index = segmentOf(Number);
  CopyChunk *Segment = __atomic_load_n(&S.Segments[Index], __ATOMIC_ACQUIRE);
  return Segment ? Segment + (Number - (1U << Index)) : nullptr;
}

/// Makes \p Number the head of the free list, if the list is still \p Seen.
/// Otherwise updates \p Seen.
static bool replaceFreeList(ChunkStore &S, uint64_t &Seen, uint32_t Number) {
  uint64_t New = ((Seen >> 32) + 1) << 32 | Number;
  return __atomic_compare_exchange_n(&S.FreeList, &Seen, New, false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

uint32_t backstop::takeChunk(ChunkStore &S) {
  uint64_t List = __atomic_load_n(&S.FreeList, __ATOMIC_ACQUIRE);
  while (auto Head = uint32_t(List))
    if (replaceFreeList(
            S, List,
            __atomic_load_n(&findChunk(S, Head)->Next, __ATOMIC_RELAXED)))
      return Head;

  uint32_t Number =
      FirstNumber + __atomic_fetch_add(&S.Used, 1, __ATOMIC_RELAXED);
  if (!findChunk(S, Number))
    changeAlone(Grower, [&] {
      if (findChunk(S, Number))
        return;
      unsigned Index = segmentOf(Number);
      uintptr_t Start = obtainMemory(ChunkSize << Index, Location->IsInMirror);
      __atomic_store_n(&S.Segments[Index], reinterpret_cast<CopyChunk *>(Start),
                       __ATOMIC_RELEASE);
    });
  if (Location->IsInMirror)
    mapInMirror(findChunk(S, Number));
  findChunk(S, Number)->Handle = 0;
  return Number;
}

/// A handle is the number of its first chunk, below a serial number.
static CopyChunk &firstChunkOf(CopyHandle Handle) {
  const ChunkStore *S = findStore();
  auto Number = uint32_t(Handle);
  CopyChunk *First = nullptr;
  if (S && Number - FirstNumber < __atomic_load_n(&S->Used, __ATOMIC_RELAXED))
    First = findChunk(*S, Number);
  if (!First || First->Handle != Handle)
    fatal("bad-stack-copy",
          "0x%lx names no saved return addresses\nHINT: the handle has been "
          "released or overwritten",
          Handle);
  return *First;
}

CopyWriter::CopyWriter()
    : First(takeChunk(requireStore())), Last(findChunk(*findStore(), First)) {}

void CopyWriter::writeBytes(const void *From, size_t Size) {
  for (size_t Done = 0; Done < Size;) {
    if (Filled == Payload) {
      ChunkStore &S = *findStore();
      Last->Next = takeChunk(S);
      Last = findChunk(S, Last->Next);
      Filled = 0;
    }
    size_t Part = min(Size - Done, Payload - Filled);
    copyBytes(Last->Bytes + Filled, static_cast<const char *>(From) + Done,
              Part);
    Filled += Part;
    Done += Part;
  }
}

CopyHandle CopyWriter::finish() {
  ChunkStore &S = *findStore();
  Last->Next = 0;
  uint64_t Serial = __atomic_add_fetch(&S.Serial, 1, __ATOMIC_RELAXED);
  return findChunk(S, First)->Handle = Serial << 32 | First;
}

CopyReader::CopyReader(CopyHandle Handle) : Current(&firstChunkOf(Handle)) {}

void CopyReader::readBytes(void *To, size_t Size) {
  for (size_t Done = 0; Done < Size;) {
    if (Consumed == Payload) {
      Current = findChunk(*findStore(), Current->Next);
      Consumed = 0;
    }
    size_t Part = min(Size - Done, Payload - Consumed);
    copyBytes(static_cast<char *>(To) + Done, Current->Bytes + Consumed, Part);
    Consumed += Part;
    Done += Part;
  }
}

void backstop::releaseCopy(CopyHandle Handle) {
  CopyChunk *Last = &firstChunkOf(Handle);
  Last->Handle = 0;
  ChunkStore &S = *findStore();
  while (Last->Next)
    Last = findChunk(S, Last->Next);
  uint64_t List = __atomic_load_n(&S.FreeList, __ATOMIC_RELAXED);
  do
    __atomic_store_n(&Last->Next, uint32_t(List), __ATOMIC_RELAXED);
  while (!replaceFreeList(S, List, uint32_t(Handle)));
}

size_t backstop::footprintOfCopy(size_t Size) {
  return (Size + Payload - 1) / Payload * ChunkSize;
}
