// The heap works in every round of a thread's key destructors, so also after the
// allocator's own has run, and for a thread that first uses it there. Objects
// outlive their thread, and the other threads outlive the main one.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t | FileCheck %s
// CHECK:      400 destructor calls
// CHECK-NEXT: exit handler ran

#include "../Inputs/exercise.h"

#include <limits.h>
#include <stdatomic.h>

enum { Waves = 25, Width = 4, Rounds = PTHREAD_DESTRUCTOR_ITERATIONS };

typedef struct {
  int Round, FirstActiveRound;
  Object Carried, Left[Rounds];
} Record;

static Record Records[Waves][Width];
static pthread_key_t Key;
static pthread_t MainThread;
static atomic_int Calls;

static void onThreadExit(void *Argument) {
  Record *Own = Argument;
  if (Own->Round >= Own->FirstActiveRound) {
    destroy(Own->Carried);
    churn(Calls, 30);
    Own->Carried = create(300, Calls);
    Own->Left[Own->Round] = create(50, Calls);
  }
  ++Calls;
  if (++Own->Round < Rounds)
    pthread_setspecific(Key, Own);
}

static void *run(void *Argument) {
  Record *Own = Argument;
  if (Own->FirstActiveRound == 0) {
    Own->Carried = create(100, 1);
    // glibc frees this text after the last destructor.
    REQUIRE(strerror(12345));
  }
  pthread_setspecific(Key, Own);
  return NULL;
}

static void *outliveMain(void *Inherited) {
  joinThread(MainThread);
  free(Inherited);
  for (int Wave = 0; Wave < Waves; ++Wave) {
    pthread_t Running[Width];
    for (int I = 0; I < Width; ++I) {
      Records[Wave][I].FirstActiveRound = I % Rounds;
      Running[I] = startThread(run, &Records[Wave][I]);
    }
    for (int I = 0; I < Width; ++I)
      joinThread(Running[I]);
  }
  printf("%d destructor calls\n", Calls);
  return NULL;
}

// Runs on the last thread, after its destructors.
static void onExit(void) {
  for (int Wave = 0; Wave < Waves; ++Wave)
    for (int I = 0; I < Width; ++I) {
      destroy(Records[Wave][I].Carried);
      for (int Round = 0; Round < Rounds; ++Round)
        destroy(Records[Wave][I].Left[Round]);
    }
  churn(1, 1000);
  puts("exit handler ran");
}

int main(void) {
  REQUIRE(pthread_key_create(&Key, onThreadExit) == 0);
  REQUIRE(atexit(onExit) == 0);
  MainThread = pthread_self();
  startThread(outliveMain, malloc(100));
  pthread_exit(NULL);
}
