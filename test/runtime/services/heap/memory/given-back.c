// Freed memory goes back to the system without being asked for, also when the
// thread that allocated it has exited or sleeps.
//
// HEAPS: preloaded && !mapping-per-object
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t 400 here
// RUN: %heap %t 400 exited
// RUN: %heap %t 400 asleep
// RUN: %heap %t 20000 asleep
// RUN: %heap %t 20000 here
// RUN: %heap %t 20000 exited
// RUN: %heap %t 2000000 exited

#include "../Inputs/exercise.h"

#define TOTAL (192 * MIB)

static Object *Objects;
static size_t Size, Count;

static void *createAll(void *Unused) {
  for (size_t I = 0; I < Count; ++I)
    Objects[I] = create(Size, I);
  return Unused;
}

static pthread_barrier_t Created;

static void *createAndSleep(void *Unused) {
  createAll(NULL);
  pthread_barrier_wait(&Created);
  pause();
  return Unused;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  Size = strtoul(Argv[1], NULL, 0);
  Count = TOTAL / Size;
  Objects = (Object *)create(Count * sizeof(Object), 0).Start;
  size_t Before = memoryInUse();

  if (strcmp(Argv[2], "here") == 0) {
    createAll(NULL);
  } else if (strcmp(Argv[2], "exited") == 0) {
    joinThread(startThread(createAll, NULL));
  } else {
    pthread_barrier_init(&Created, NULL, 2);
    startThread(createAndSleep, NULL);
    pthread_barrier_wait(&Created);
  }
  REQUIRE(memoryInUse() > Before + TOTAL * 3 / 4);

  for (size_t I = 0; I < Count; ++I)
    destroy(Objects[I]);
  requireMemoryBelow(Before + TOTAL / 3);
}
