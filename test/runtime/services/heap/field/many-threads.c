// There is no limit on threads, whether they run in turn or all at once. Each
// frees the objects of the one before it.
//
// HEAPS: preloaded
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t in-turn 5000
// RUN: %heap %t at-once 2000

#include "../Inputs/exercise.h"

enum { Sizes = 4, MaxThreads = 5000 };

static Object Objects[MaxThreads][Sizes];
static pthread_t Running[MaxThreads];
static pthread_barrier_t AllAlive;
static uintptr_t Threads;

static void createOwn(uintptr_t Index) {
  for (int I = 0; I < Sizes; ++I)
    Objects[Index][I] = create((size_t)20 << 3 * I, Index + I);
}

static void destroyPrevious(uintptr_t Index) {
  for (int I = 0; I < Sizes; ++I)
    destroy(Objects[(Index + Threads - 1) % Threads][I]);
}

static void *runInTurn(void *Index) {
  createOwn((uintptr_t)Index);
  destroyPrevious((uintptr_t)Index);
  return NULL;
}

static void *runAtOnce(void *Index) {
  createOwn((uintptr_t)Index);
  if (pthread_barrier_wait(&AllAlive) != 0)
    REQUIRE(countMappings() < 60000);
  destroyPrevious((uintptr_t)Index);
  return NULL;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  Threads = strtoul(Argv[2], NULL, 0);
  REQUIRE(Threads <= MaxThreads);

  if (strcmp(Argv[1], "in-turn") == 0) {
    for (uintptr_t I = 0; I < Threads; ++I)
      joinThread(startThread(runInTurn, (void *)I));
    return 0;
  }
  pthread_barrier_init(&AllAlive, NULL, Threads);
  for (uintptr_t I = 0; I < Threads; ++I)
    Running[I] = startThread(runAtOnce, (void *)I);
  for (uintptr_t I = 0; I < Threads; ++I)
    joinThread(Running[I]);
}
