// The heap does not grow when one thread only allocates and another only frees.
// Some 600 MiB pass from one to the other, 3 MiB at a time.
//
// HEAPS: preloaded
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t

#include "../Inputs/exercise.h"

enum { Batch = 2000, Rounds = 200 };

static Object Batches[2][Batch];
static pthread_barrier_t Turn;

static void *consume(void *Unused) {
  for (int Round = 0; Round < Rounds; ++Round) {
    pthread_barrier_wait(&Turn);
    for (int I = 0; I < Batch; ++I)
      destroy(Batches[Round % 2][I]);
  }
  return Unused;
}

int main(void) {
  size_t Before = memoryInUse();
  pthread_barrier_init(&Turn, NULL, 2);
  pthread_t Consumer = startThread(consume, NULL);

  uint64_t State = 1;
  for (int Round = 0; Round < Rounds; ++Round) {
    for (int I = 0; I < Batch; ++I) {
      size_t Size = 1 + nextRandom(&State) % (I % 20 ? 1000 : 40000);
      Batches[Round % 2][I] = create(Size, I);
    }
    if (Round % 50 == 49)
      requireMemoryBelow(Before + 96 * MIB);
    pthread_barrier_wait(&Turn);
  }
  joinThread(Consumer);
}
