// Random operations from several threads agree with a model of the heap: an
// object is aligned, overlaps no other, has the size asked for and keeps its
// contents. Objects change threads through a shared table.
//
// The arguments are the seed and the operations per thread.
//
// RUN: %clangxx_heap -std=c++20 -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t %if linked %{ 1 %} %else %{ 2 %} 25000 | FileCheck %s
// CHECK: 100000 operations, {{[1-9][0-9]+}} on another thread's object

#include "Inputs/exercise.h"

#include <malloc.h>
#include <new>
#include <search.h>

namespace {

constexpr int Threads = 4, OwnSlots = 512, SharedSlots = 256;

enum class Source { Malloc, New, NewArray, AlignedNew, AlignedNewArray };

struct Entry {
  unsigned char *Start = nullptr;
  size_t Size = 0, Usable = 0, Alignment = 0;
  Source From = Source::Malloc;
  unsigned char Byte = 0;
  int Creator = 0;
};

class Guard {
  static inline pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;

public:
  Guard() { pthread_mutex_lock(&Lock); }
  ~Guard() { pthread_mutex_unlock(&Lock); }
};

/// The ranges of all live objects. Two that overlap compare equal.
class Ranges {
  struct Range {
    uintptr_t Begin, End;
  };
  void *Root = nullptr;

  // Even an empty object has an address of its own.
  static Range of(const Entry &E) {
    return {uintptr_t(E.Start), uintptr_t(E.Start) + (E.Usable ? E.Usable : 1)};
  }

  static int compare(const void *Left, const void *Right) {
    auto *A = static_cast<const Range *>(Left);
    auto *B = static_cast<const Range *>(Right);
    return A->End <= B->Begin ? -1 : B->End <= A->Begin;
  }

public:
  void add(const Entry &E) {
    auto *New = new Range(of(E));
    Guard Locked;
    auto **Found = static_cast<Range **>(tsearch(New, &Root, compare));
    REQUIRE(Found && *Found == New && "overlaps no live object");
  }

  void remove(const Entry &E) {
    Range Key = of(E);
    Guard Locked;
    Range *Old = *static_cast<Range **>(tfind(&Key, &Root, compare));
    tdelete(&Key, &Root, compare);
    delete Old;
  }
};

Ranges Live;
Entry Shared[SharedSlots];

class Worker {
  uint64_t State = 0;
  int Id = 0;
  Entry Own[OwnSlots];

  size_t below(size_t Limit) { return nextRandom(&State) % Limit; }

  /// From 0 to 6 MiB. Many lie next to a likely boundary of a size class.
  size_t chooseSize() {
    size_t Kind = below(1000);
    size_t Bits = Kind < 3 ? 18 + below(5) : below(Kind < 100 ? 18 : 11);
    size_t Power = size_t(1) << Bits;
    if (below(3) == 0)
      return Power + Power / 8 * below(Bits == 22 ? 5 : 8) + below(3) - 1;
    return below(Power + Power / 2 + 1);
  }

  size_t chooseAlignment() { return size_t(8) << below(below(20) ? 10 : 19); }

  /// Checks an object that has just been returned, and fills all of it.
  void adopt(Entry &E) {
    REQUIRE(E.Start);
    REQUIRE(uintptr_t(E.Start) % 16 == 0);
    REQUIRE(uintptr_t(E.Start) % E.Alignment == 0);
    E.Usable = malloc_usable_size(E.Start);
    REQUIRE(E.Usable >= E.Size);
    Live.add(E);
    E.Byte = below(256);
    E.Creator = Id;
    memset(E.Start, E.Byte, E.Usable);
  }

  void disown(const Entry &E) {
    REQUIRE(malloc_usable_size(E.Start) == E.Usable);
    REQUIRE(isFilled(E.Start, E.Usable, E.Byte));
    Live.remove(E);
    Foreign += E.Creator != Id;
  }

  void *callAllocator(Entry &E) {
    size_t Kind = below(16);
    E.Alignment = Kind < 5 ? chooseAlignment() : 16;
    void *Start = nullptr;
    switch (Kind) {
    case 0:
      return memalign(E.Alignment, E.Size);
    case 1:
      return aligned_alloc(E.Alignment, E.Size);
    case 2:
      REQUIRE(posix_memalign(&Start, E.Alignment, E.Size) == 0);
      return Start;
    case 3:
      E.From = Source::AlignedNew;
      return operator new(E.Size, std::align_val_t(E.Alignment));
    case 4:
      E.From = Source::AlignedNewArray;
      return operator new[](E.Size, std::align_val_t(E.Alignment));
    case 5:
      E.From = Source::New;
      return operator new(E.Size);
    case 6:
      E.From = Source::NewArray;
      return operator new[](E.Size, std::nothrow);
    case 7:
      return realloc(Start, E.Size);
    case 8:
    case 9:
    case 10:
      Start = calloc(1, E.Size);
      REQUIRE(Start && isFilled(Start, E.Size, 0));
      return Start;
    default:
      return malloc(E.Size);
    }
  }

  void allocate(Entry &E) {
    E.Size = chooseSize();
    E.Start = static_cast<unsigned char *>(callAllocator(E));
    adopt(E);
  }

  void resize(Entry &E) {
    disown(E);
    size_t Nearby = E.Size - E.Size / 8 + below(E.Size / 4 + 16);
    E.Size = 1 + (below(2) ? Nearby : chooseSize());
    E.Alignment = 16;
    // NOLINTNEXTLINE(bugprone-suspicious-realloc-usage)
    E.Start = static_cast<unsigned char *>(realloc(E.Start, E.Size));
    size_t Kept = E.Size < E.Usable ? E.Size : E.Usable;
    REQUIRE(E.Start && isFilled(E.Start, Kept, E.Byte));
    adopt(E);
  }

  // Clang 22 makes both calls of `C ? operator delete(A) : operator delete(B)`.
  void callDeallocator(const Entry &E) {
    auto Alignment = std::align_val_t(E.Alignment);
    bool Sized = below(2);
    switch (E.From) {
    case Source::Malloc:
      return free(E.Start);
    case Source::New:
      if (Sized)
        return operator delete(E.Start, E.Size);
      return operator delete(E.Start);
    case Source::NewArray:
      if (Sized)
        return operator delete[](E.Start, E.Size);
      return operator delete[](E.Start);
    case Source::AlignedNew:
      if (Sized)
        return operator delete(E.Start, E.Size, Alignment);
      return operator delete(E.Start, Alignment);
    case Source::AlignedNewArray:
      if (Sized)
        return operator delete[](E.Start, E.Size, Alignment);
      return operator delete[](E.Start, Alignment);
    }
  }

  void exchange(Entry &E) {
    Guard Locked;
    Entry &Other = Shared[below(SharedSlots)];
    Entry Taken = Other;
    Other = E;
    E = Taken;
  }

  void step() {
    Entry &E = Own[below(OwnSlots)];
    size_t Kind = below(4);
    if (!E.Start)
      allocate(E);
    else if (Kind == 0)
      exchange(E);
    else if (Kind == 1 && E.From == Source::Malloc)
      resize(E);
    else
      release(E);
  }

public:
  size_t Steps = 0, Foreign = 0;

  void release(Entry &E) {
    if (!E.Start)
      return;
    disown(E);
    callDeallocator(E);
    E = {};
  }

  void run(int Index, uint64_t Seed, size_t Count) {
    Id = Index;
    State = Seed * Threads + Index;
    for (; Steps < Count; ++Steps)
      step();
    for (Entry &E : Own)
      release(E);
  }
};

Worker Workers[Threads];
uint64_t Seed;
size_t Count;

} // namespace

static void *work(void *Index) {
  Workers[intptr_t(Index)].run(intptr_t(Index), Seed, Count);
  return nullptr;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  Seed = strtoull(Argv[1], nullptr, 0);
  Count = strtoull(Argv[2], nullptr, 0);

  pthread_t Running[Threads];
  for (intptr_t I = 0; I < Threads; ++I)
    Running[I] = startThread(work, reinterpret_cast<void *>(I));
  size_t Steps = 0, Foreign = 0;
  for (int I = 0; I < Threads; ++I) {
    joinThread(Running[I]);
    Steps += Workers[I].Steps;
    Foreign += Workers[I].Foreign;
  }
  for (Entry &E : Shared)
    Workers[0].release(E);
  printf("%zu operations, %zu on another thread's object\n", Steps, Foreign);
}
