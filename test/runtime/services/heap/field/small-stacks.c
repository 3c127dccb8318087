// A thread on a fibre or an alternate stack that has no room for a signal does
// not notice that another scans or forks. It sees only its own alternate stack.
//
// HEAPS: oscar || freeguard-sweep
// RUN: %clang_heap -O1 -fno-builtin -pthread -Wl,-z,now %s -o %t
// RUN: %heap %t
// RUN: %heap %t alternate
// RUN: %if linked %{ %clang_heap -O1 -fno-builtin -pthread -static %s -o %t && %t %}
// RUN: %if linked %{ %clang_heap -O1 -fno-builtin -pthread -fsanitize=shadowstack \
// RUN:   -Wl,-z,now %s -o %t && %t %}
//
// Nor does a split-stack library that comes later take the hidden stack for the
// program's.
// RUN: echo 'int call(int (*F)(void)) { return F() + 1; }' | \
// RUN:   %backstop_clang -fsanitize=splitstack -shared -fPIC -xc - -o %t.so
// RUN: %clang_heap -O1 -fno-builtin -pthread -Wl,-z,now -DLIBRARY='"%t.so"' %s -o %t
// RUN: %heap %t

#define _GNU_SOURCE
#include "require.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { FibreSize = 512, AlternateSize = 12 << 10, Paint = 0x5a };

static atomic_int Waiting;
static atomic_bool IsDone;

static void waitForStops(void) {
  ++Waiting;
  while (!IsDone)
    continue;
}

static void *stopOthers(void *Count) {
  while (Waiting < (intptr_t)Count)
    usleep(1000);
  // This one sweeps, and under Oscar a fork stops the threads.
  free(malloc(1));
  malloc_trim(0);
  if (!fork())
    _exit(0);
  wait(NULL);
  IsDone = 1;
  return NULL;
}

static int seesStack(const void *Start) {
  stack_t Seen;
  REQUIRE(sigaltstack(NULL, &Seen) == 0);
  return Seen.ss_sp == Start && Seen.ss_flags == (Start ? 0 : SS_DISABLE);
}

static void requirePaint(const char *Start, size_t Size) {
  for (size_t I = 0; I < Size; ++I)
    REQUIRE(Start[I] == Paint);
}

static void *runFibre(void *TriesStack) {
  _Alignas(16) char Memory[32 << 10];
  REQUIRE(seesStack(NULL));
  if (TriesStack) {
    REQUIRE(sigaltstack(&(stack_t){Memory, 0, sizeof(Memory)}, NULL) == 0);
    REQUIRE(seesStack(Memory));
    REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    REQUIRE(seesStack(NULL));
  }
  memset(Memory, Paint, sizeof(Memory));
  ucontext_t Home, Fibre;
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){Memory + sizeof(Memory) - FibreSize, 0, FibreSize};
  Fibre.uc_link = &Home;
  makecontext(&Fibre, waitForStops, 0);
  swapcontext(&Home, &Fibre);
  requirePaint(Memory, sizeof(Memory) - FibreSize);
  return NULL;
}

static char Alternate[AlternateSize];

// It leaves no more room than a fibre has.
static void fillAlternateStack(int Signal) {
  (void)Signal;
  volatile char *Frame = __builtin_frame_address(0);
  Frame = __builtin_alloca(Frame - Alternate - FibreSize);
  *Frame = 0;
  waitForStops();
}

static void runHandler(void) {
  const struct sigaction Action = {.sa_handler = fillAlternateStack,
                                   .sa_flags = SA_ONSTACK};
  REQUIRE(sigaltstack(&(stack_t){Alternate, 0, AlternateSize}, NULL) == 0 &&
          sigaction(SIGUSR1, &Action, NULL) == 0);
  raise(SIGUSR1);
}

int main(int Argc, char **Argv) {
  (void)Argv;
  pthread_t Threads[3];
  pthread_create(&Threads[0], NULL, stopOthers, (void *)3);
  pthread_create(&Threads[1], NULL, runFibre, NULL);
  pthread_create(&Threads[2], NULL, runFibre, Threads);
  if (Argc > 1)
    runHandler();
  else
    runFibre(NULL);
  for (int I = 0; I < 3; ++I)
    pthread_join(Threads[I], NULL);
#ifdef LIBRARY
  REQUIRE(dlopen(LIBRARY, RTLD_NOW) && seesStack(NULL));
#endif
}
