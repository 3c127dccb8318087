// Several threads free and resize one thread's objects at once, while it goes on
// allocating. No object is lost to a race or handed out twice.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t

#include "../Inputs/exercise.h"

enum { Threads = 6, Batch = 6000, Rounds = 12 };

// While the owner fills one, the others empty the other.
static Object Batches[2][Batch];
static pthread_barrier_t Turn;

static void *freeShare(void *First) {
  for (int Round = 0; Round < Rounds; ++Round) {
    pthread_barrier_wait(&Turn);
    for (uintptr_t I = (uintptr_t)First; I < Batch; I += Threads) {
      Object Taken = Batches[Round % 2][I];
      if (I % 7 == 0) {
        void *Resized = realloc(Taken.Start, Taken.Size + I % 100);
        REQUIRE(Taken.Start = Resized);
      }
      destroy(Taken);
    }
  }
  return NULL;
}

int main(void) {
  pthread_t Running[Threads];
  pthread_barrier_init(&Turn, NULL, Threads + 1);
  for (uintptr_t I = 0; I < Threads; ++I)
    Running[I] = startThread(freeShare, (void *)I);

  uint64_t State = 1;
  for (int Round = 0; Round < Rounds; ++Round) {
    // One size makes all threads meet at the same lists.
    for (int I = 0; I < Batch; ++I)
      Batches[Round % 2][I] =
          Round % 3 ? create(40, nextRandom(&State)) : createRandom(&State);
    pthread_barrier_wait(&Turn);
  }
  for (int I = 0; I < Threads; ++I)
    joinThread(Running[I]);
}
