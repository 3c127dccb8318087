// Signal handlers fork while their own thread and the others are mostly within
// the allocator. Each child has the small objects, and can pass them to exec.
//
// RUN: %compile
// RUN: %strict %t
// RUN: %oscar:heap_guard_markers=0 %t | FileCheck %s
//
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "../Inputs/probe.h"

#include <semaphore.h>

enum { Threads = 3, Rounds = 40 };

static Object Small;
static char *Path, *Freed;
static sem_t Handled;
static int IsDone;

static void onSignal(int Signal) {
  const int Error = errno;
  const pid_t Child = Signal == SIGUSR1 ? _Fork() : fork();
  if (Child == 0) {
    verify(Small);
    REQUIRE(access(Freed, F_OK) == -1 && errno == EFAULT);
    memset(Small.Start, 0, Small.Size);
    _exit(execl(Path, Path, NULL));
  }
  awaitSuccess(Child);
  sem_post(&Handled);
  errno = Error;
}

static void *allocate(void *Unused) {
  sem_post(&Handled);
  for (int I = 0; !__atomic_load_n(&IsDone, __ATOMIC_RELAXED); ++I)
    destroy(create(Sizes[I % SizeCount], I));
  return Unused;
}

// A fork needs the lock that this thread mostly holds.
static void *flush(void *Unused) {
  while (!__atomic_load_n(&IsDone, __ATOMIC_RELAXED))
    fflush(NULL);
  return Unused;
}

int main(void) {
  alarm(120);
  Small = create(100, 1);
  Path = strdup("/bin/true");
  free(Freed = strdup("/"));
  sem_init(&Handled, 0, 0);
  const struct sigaction Action = {.sa_handler = onSignal};
  REQUIRE(!sigaction(SIGUSR1, &Action, NULL) &&
          !sigaction(SIGUSR2, &Action, NULL));
  pthread_t All[Threads + 1];
  for (int I = 0; I < Threads; ++I) {
    All[I] = startThread(allocate, NULL);
    sem_wait(&Handled);
  }
  All[Threads] = startThread(flush, NULL);
  for (int I = 0; I < Rounds; ++I) {
    // Unlike fork, _Fork is safe in two handlers at once.
    pthread_kill(All[I % Threads], SIGUSR1);
    pthread_kill(All[(I + 1) % Threads], SIGUSR1);
    REQUIRE(!sem_wait(&Handled) && !sem_wait(&Handled));
    pthread_kill(All[I % Threads], SIGUSR2);
    REQUIRE(!sem_wait(&Handled));
    verify(Small);
  }
  __atomic_store_n(&IsDone, 1, __ATOMIC_RELAXED);
  for (int I = 0; I <= Threads; ++I)
    joinThread(All[I]);
}
