// Many threads exit that each had too little memory to give any back. Together
// they do not keep it, whether they free it themselves or leave that to others.
//
// RUN: %compile
// RUN: %fg %t themselves | FileCheck %s
// RUN: %fg %t others | FileCheck %s
// CHECK: EXITED WITH 0

#include "Inputs/probe.h"

enum { Threads = 100, Count = 900, Size = 1000 };

static Object Objects[Threads][Count];
static pthread_barrier_t AllHaveHeaps;
static int FreeThemselves;

static void destroyAll(Object *Own) {
  for (int I = 0; I < Count; ++I)
    destroy(Own[I]);
}

static void *run(void *Argument) {
  Object *Own = Argument;
  for (int I = 0; I < Count; ++I)
    Own[I] = create(Size, I);
  pthread_barrier_wait(&AllHaveHeaps);
  if (FreeThemselves)
    destroyAll(Own);
  return NULL;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  FreeThemselves = strcmp(Argv[1], "themselves") == 0;
  const size_t Before = memoryInUse();
  pthread_barrier_init(&AllHaveHeaps, NULL, Threads);
  pthread_t Running[Threads];
  for (int I = 0; I < Threads; ++I)
    Running[I] = startThread(run, Objects[I]);
  for (int I = 0; I < Threads; ++I)
    joinThread(Running[I]);
  for (int I = 0; !FreeThemselves && I < Threads; ++I)
    destroyAll(Objects[I]);
  requireMemoryBelow(Before + (size_t)Threads * Count * Size / 2);
}
