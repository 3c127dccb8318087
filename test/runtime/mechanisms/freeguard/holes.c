// When addresses are short, guards become holes. Those stay empty, and whatever
// is put in one all the same comes to no harm.
//
// RUN: %compile
// RUN: %fg %t stay-empty | FileCheck %s
// RUN: %run %t stay-empty | FileCheck %s --check-prefix=CONTROL
// RUN: %fg %t occupied | FileCheck %s
// RUN: %fg %t lifted | FileCheck %s
// RUN: %if default-map-count %{ %fg:freeguard_guard_percent=50 %t many | FileCheck %s %}
//
// CHECK-NOT: no holes
// CHECK:     EXITED WITH 0
// CONTROL:   no holes

#include "Inputs/probe.h"

#include <sys/resource.h>

static uintptr_t Starts[1 << 16], Holes[1 << 16];
static size_t Count, HoleCount;

static void setLimit(rlim_t Limit) {
  REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){Limit, RLIM_INFINITY}) == 0);
}

static void *reserve(uintptr_t Hint, size_t Size) {
  return mmap((void *)Hint, Size, PROT_NONE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// Allocates until that fails, and notes the holes behind the objects. With its
// canary, each object fills a slot.
static void fill(size_t Limit, size_t SlotSize) {
  setLimit(Limit);
  while ((Starts[Count] = (uintptr_t)malloc(SlotSize - 8)))
    REQUIRE(++Count < sizeof(Starts) / sizeof(*Starts));
  for (size_t I = 0; I < Count; ++I)
    if (!isMapped(Starts[I] + SlotSize))
      Holes[HoleCount++] = pageOf(Starts[I] + SlotSize);
  if (HoleCount < Count / 50) {
    say("no holes");
    exit(0);
  }
}

static void stayEmpty(void) {
  void *Spare = reserve(0, 8 * MIB);
  fill(64 * MIB, 16 * KIB);
  REQUIRE(munmap(Spare, 8 * MIB) == 0);
  while (reserve(0, PAGE) != MAP_FAILED)
    continue;
  for (size_t I = 0; I < HoleCount; ++I)
    REQUIRE(!isMapped(Holes[I]));
}

static void occupied(void) {
  void *Spare = reserve(0, 8 * MIB);
  fill(64 * MIB, 16 * KIB);
  REQUIRE(munmap(Spare, 8 * MIB) == 0);
  for (size_t I = 0; I < HoleCount; ++I)
    REQUIRE(reserve(Holes[I], PAGE) == (void *)Holes[I]);
  while (Count)
    free((void *)Starts[--Count]);
  // This needs the bags' addresses, and the objects after it need new bags.
  destroy(create(40 * MIB, 1));
  for (int I = 0; I < 2000; ++I)
    verify(create(16 * KIB - 8, I));
  for (size_t I = 0; I < HoleCount; ++I)
    REQUIRE(isMapped(Holes[I]) && !isReadable(Holes[I]));
}

// Without the limit, a program can use up all addresses above the bags.
static void lifted(void) {
  enum { SmallCount = 400, GrownCount = 200 };
  setLimit(64 * MIB);
  for (int I = 0; I < 1000; ++I)
    REQUIRE(malloc(16 * KIB - 8));
  // Each size gets a bag of which most is a hole.
  Object Small[SmallCount], Grown[GrownCount];
  uintptr_t Highest = 0;
  for (int I = 0; I < SmallCount; ++I) {
    Small[I] = create(I % 20 < 10 ? I % 10 * 16 + 1 : 100 << I % 10, I);
    if (I % 20 < 10 && (uintptr_t)Small[I].Start > Highest)
      Highest = (uintptr_t)Small[I].Start;
  }
  setLimit(RLIM_INFINITY);
  for (size_t Size = (size_t)1 << 38; Size >= 64 * KIB; Size /= 2) {
    void *Next;
    while ((uintptr_t)(Next = reserve(0, Size)) > Highest)
      REQUIRE(Next != MAP_FAILED);
    REQUIRE(munmap(Next, Size) == 0);
  }
  // Objects that have grown to this size have a mapping that fits a hole.
  for (int I = 0; I < GrownCount; ++I) {
    Grown[I] = (Object){realloc(malloc(1), 64 * KIB), 64 * KIB, I};
    REQUIRE(Grown[I].Start);
    memset(Grown[I].Start, I, 64 * KIB);
  }
  for (int I = 0; I < SmallCount; ++I)
    destroy(Small[I]);
  for (int I = 0; I < GrownCount; ++I)
    destroy(Grown[I]);
}

// Each child places its bags anew.
static void inChildren(void (*Run)(void)) {
  for (int I = 0; I < 8; ++I) {
    const pid_t Child = fork();
    if (Child == 0) {
      Run();
      exit(0);
    }
    awaitSuccess(Child);
  }
}

// Holes leave half of vm.max_map_count to the program.
static void many(void) {
  fill(1024 * MIB, 20 * KIB);
  setLimit(RLIM_INFINITY);
  REQUIRE(HoleCount > 10000 && countMappings() < 65530 / 2);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (strcmp(Argv[1], "stay-empty") == 0)
    stayEmpty();
  else if (strcmp(Argv[1], "occupied") == 0)
    occupied();
  else if (strcmp(Argv[1], "lifted") == 0)
    inChildren(lifted);
  else
    many();
}
