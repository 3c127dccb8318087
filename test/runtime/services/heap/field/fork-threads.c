// fork while other threads allocate and free each other's objects. The child
// allocates, frees what those threads made, starts threads and forks again.
// Neither process sees what the other then does to its heap.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t

#include "../Inputs/exercise.h"

#include <stdatomic.h>

enum { Threads = 3, Kept = 100, Forks = 25, Slots = 64 };

static Object Inherited[Threads + 1][Kept];
static _Atomic(void *) Passed[Slots];
static atomic_bool Stop;
static pthread_barrier_t Started;

static void createKept(uint64_t Owner) {
  uint64_t State = Owner;
  Inherited[Owner][0] = create(2 * MIB, 1);
  for (int I = 1; I < Kept; ++I)
    Inherited[Owner][I] = createRandom(&State);
}

static void forEachKept(void (*Visit)(Object *)) {
  for (int Owner = 0; Owner <= Threads; ++Owner)
    for (int I = 0; I < Kept; ++I)
      Visit(&Inherited[Owner][I]);
}

static void check(Object *Live) { verify(*Live); }
static void release(Object *Live) { destroy(*Live); }

static void rewrite(Object *Live) {
  verify(*Live);
  if (Live->Size < MIB || Live == &Inherited[0][0])
    memset(Live->Start, ++Live->Byte, Live->Size);
}

static void *allocateUntilStopped(void *Owner) {
  uint64_t State = (uintptr_t)Owner;
  createKept(State);
  pthread_barrier_wait(&Started);
  while (!Stop) {
    for (int I = 0; I < 500; ++I) {
      void *New = malloc(randomSize(&State));
      REQUIRE(New);
      free(atomic_exchange(&Passed[nextRandom(&State) % Slots], New));
    }
    // Leaves the cores to others, and then wakes up in the midst of them.
    usleep(500);
  }
  return NULL;
}

static void runChild(uintptr_t Round, int ParentHasWritten) {
  char Byte;
  REQUIRE(read(ParentHasWritten, &Byte, 1) == 1);
  forEachKept(rewrite);
  for (int I = 0; I < Slots; ++I)
    free(Passed[I]);

  pthread_t Running[Threads];
  for (uintptr_t I = 0; I < Threads; ++I)
    Running[I] = startThread(churnBriefly, (void *)(Round * Threads + I));
  pid_t Grandchild = fork();
  forEachKept(release);
  churn(Round, 200);
  if (Grandchild == 0)
    _exit(0);
  awaitSuccess(Grandchild);
  for (int I = 0; I < Threads; ++I)
    joinThread(Running[I]);
  _exit(0);
}

int main(void) {
  pthread_t Running[Threads];
  pthread_barrier_init(&Started, NULL, Threads + 1);
  for (uintptr_t I = 0; I < Threads; ++I)
    Running[I] = startThread(allocateUntilStopped, (void *)I);
  createKept(Threads);
  pthread_barrier_wait(&Started);

  for (int Round = 0; Round < Forks; ++Round) {
    int Pipe[2];
    REQUIRE(pipe(Pipe) == 0);
    pid_t Child = fork();
    if (Child == 0) {
      close(Pipe[1]);
      // A lock that was held at the fork would hang the child for ever.
      alarm(120);
      runChild(Round, Pipe[0]);
    }
    // Twice, so that the child, which does it once, writes something else.
    forEachKept(rewrite);
    forEachKept(rewrite);
    REQUIRE(write(Pipe[1], "", 1) == 1);
    awaitSuccess(Child);
    forEachKept(check);
    close(Pipe[0]);
    close(Pipe[1]);
  }

  Stop = 1;
  for (int I = 0; I < Threads; ++I)
    joinThread(Running[I]);
  forEachKept(release);
}
