// The heap does not grow as threads come and go. Each frees most of its objects,
// and leaves some to the main thread and a small one for good. Some use the heap
// again in their last key destructor, when the allocator has seen them exit.
//
// HEAPS: preloaded
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t

#include "../Inputs/exercise.h"

#include <limits.h>

enum { Waves = 500, Width = 4, Count = 60, Left = 10 };

static Object Objects[Width][Count];
static pthread_key_t Key;

static void onThreadExit(void *Round) {
  if ((uintptr_t)Round < PTHREAD_DESTRUCTOR_ITERATIONS)
    pthread_setspecific(Key, (void *)((uintptr_t)Round + 1));
  else
    for (size_t Size = 16; Size <= 64 * KIB; Size *= 2)
      destroy(create(Size, 1));
}

static void *run(void *Argument) {
  Object *Own = Argument;
  for (int I = 0; I < Count; ++I)
    Own[I] = create((size_t)20 << I % 11, I);
  for (int I = Left; I < Count; ++I)
    destroy(Own[I]);
  create(32, 1);
  if (Own == Objects[0])
    pthread_setspecific(Key, (void *)1);
  return NULL;
}

static void runWaves(int Number) {
  while (Number--) {
    pthread_t Running[Width];
    for (int I = 0; I < Width; ++I)
      Running[I] = startThread(run, Objects[I]);
    for (int I = 0; I < Width; ++I) {
      joinThread(Running[I]);
      for (int J = 0; J < Left; ++J)
        destroy(Objects[I][J]);
    }
  }
}

int main(void) {
  REQUIRE(pthread_key_create(&Key, onThreadExit) == 0);
  runWaves(Waves / 10);
  size_t Before = memoryInUse();
  runWaves(Waves);
  requireMemoryBelow(Before + 32 * MIB);
}
