// Small objects can fill most of a limit on address space. The arguments are
// their size, or 0 for many sizes, the number of threads, and the least share in
// percent.
//
// RUN: %compile -pthread
// DEFINE: %{limited} = prlimit --as=536870912 %t
// RUN: %fg %{limited} 20000 1 93 | FileCheck %s
// RUN: %fg:heap_guard_markers=0 %{limited} 20000 1 93 | FileCheck %s
// RUN: %fg %{limited} 0 8 81 | FileCheck %s
//
// With its canary, an object of this size fits the usual classes worst.
// RUN: %fg %{limited} 65536 1 90 | FileCheck %s
//
// CHECK-NOT: WARNING
// CHECK:     EXITED WITH 0

#include "Inputs/probe.h"

enum { Limit = 512 << 20 };

static size_t GivenSize, Total;
static pthread_barrier_t Barrier;

static size_t drawSize(unsigned *Seed) {
  const int Range = 16 << rand_r(Seed) % 11;
  return GivenSize ? GivenSize : 16 + rand_r(Seed) % Range;
}

static void *fill(void *Number) {
  unsigned Seed = (uintptr_t)Number;
  pthread_barrier_wait(&Barrier);
  for (size_t Size; malloc(Size = drawSize(&Seed));)
    __atomic_fetch_add(&Total, Size, __ATOMIC_RELAXED);
  pthread_barrier_wait(&Barrier);
  return NULL;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4);
  GivenSize = strtoul(Argv[1], NULL, 0);
  const size_t Count = strtoul(Argv[2], NULL, 0);
  pthread_barrier_init(&Barrier, NULL, Count);
  pthread_attr_t SmallStack;
  pthread_attr_init(&SmallStack);
  pthread_attr_setstacksize(&SmallStack, 64 * KIB);
  pthread_t Thread;
  for (size_t I = 1; I < Count; ++I)
    REQUIRE(pthread_create(&Thread, &SmallStack, fill, (void *)I) == 0);
  fill(NULL);
  requireRate(Total, Limit, Argv[3], "100");
}
