// Under every mechanism, a service gets through start-up, threads, signals, a
// fork and a report with the system calls of systemd's @system-service alone.
// Oscar also scans, and FreeGuard tends a sleeping thread's heap.
//
// REQUIRES: systemd
// RUN: %python %S/Inputs/allowed_calls.py @system-service %systemd_analyze > %t.inc
// RUN: %clang_plain -DALLOWED_CALLS='"%t.inc"' %S/Inputs/filtered.c -o %t.filtered
//
// The control: the filter lets the program run, and kills it for mincore.
// RUN: %clang_plain -O1 -fno-builtin %s -o %t
// RUN: %run %t.filtered %t | FileCheck %s --check-prefixes=CHECK,EXITS
// RUN: %run %t.filtered %t mincore | FileCheck %s --check-prefixes=CHECK,KILLED
// CHECK:  served
// EXITS:  EXITED WITH 0
// KILLED: KILLED BY SIGSYS
//
// DEFINE: %{flags} =
// DEFINE: %{bug} =
// DEFINE: %{options} = oscar_arena_mb=64:symbolize=0
// DEFINE: %{check} = %backstop_clang -O1 -fno-builtin -fuse-ld=lld %{flags} %s -o %t && \
// DEFINE:   %run BACKSTOP_OPTIONS=%{options} %t.filtered %t %{bug} \
// DEFINE:   | FileCheck %s --check-prefixes=CHECK,REPORT
// REPORT: ERROR: Backstop:
// REPORT: SUMMARY: Backstop:
// REPORT: KILLED BY SIGABRT
//
// REDEFINE: %{bug} = free
// REDEFINE: %{flags} = -fsanitize=freeguard
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=freeguard -fsanitize-freeguard-sweep
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=oscar -DPOOL
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack,oscar -shared-libsan %isolate
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=splitstack,freeguard -static
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=diversify,oscar -fsanitize-diversify-returns=xor
// RUN: %{check}
//
// REDEFINE: %{bug} = code
// REDEFINE: %{flags} = -fsanitize=xom
// RUN: %{check}
// REDEFINE: %{flags} = -fsanitize=xom,diversify,hide-code-pointers,oscar
// RUN: %{check}
//
// REDEFINE: %{bug} = return
// REDEFINE: %{flags} = -fsanitize=shadowstack %traditional
// RUN: %{check}
// This report starts the symbolizer, which inherits the filter.
// REDEFINE: %{options} = symbolize=1
// REDEFINE: %{flags} = -fsanitize=shadowstack
// RUN: %{check}

#include "../../runtime/services/heap/Inputs/exercise.h"

#include <malloc.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>

#ifdef POOL
#include <backstop/pool.h>
#endif

static Object Passed[100];
static sem_t Ready;
static volatile sig_atomic_t Signals;

static void onSignal(int Signal) { Signals += Signal == SIGUSR1; }

static void *work(void *Unused) {
  stack_t Stack = {create(128 * KIB, 0).Start, 0, 128 * KIB};
  REQUIRE(sigaltstack(&Stack, NULL) == 0);
  raise(SIGUSR1);
  for (int I = 0; I < 100; ++I)
    Passed[I] = create(100, I);
  sem_post(&Ready);
  for (;;)
    pause();
  return Unused;
}

static void serve(void) {
  struct sigaction Action = {.sa_handler = onSignal, .sa_flags = SA_ONSTACK};
  REQUIRE(sigaction(SIGUSR1, &Action, NULL) == 0 && !sem_init(&Ready, 0, 0));
  raise(SIGUSR1);
  joinThread(startThread(churnBriefly, NULL));
  startThread(work, NULL);
  REQUIRE(sem_wait(&Ready) == 0 && Signals == 2);
  for (int I = 0; I < 100; ++I)
    destroy(Passed[I]);
  malloc_trim(0);
#ifdef POOL
  REQUIRE(__backstop_pool_create(MIB));
#endif
  // This is twice the size of Oscar's arena.
  for (int I = 0; I < 128; ++I)
    free(realloc(malloc(MIB / 2), MIB));
  pid_t Child = fork();
  churn(1, 100);
  if (Child == 0)
    _exit(0);
  awaitSuccess(Child);
}

__attribute__((noinline)) static void overwriteReturnAddress(void) {
  void *volatile *Frame = (void *volatile *)__builtin_frame_address(0);
  Frame[1] = NULL;
}

static volatile char Sink;

int main(int Argc, char **Argv) {
  serve();
  dprintf(STDOUT_FILENO, "served\n");
  const char *Bug = Argc > 1 ? Argv[1] : "";
  if (strcmp(Bug, "mincore") == 0) {
    unsigned char State;
    mincore(NULL, 0, &State);
  } else if (strcmp(Bug, "free") == 0) {
    free(create(100, 1).Start + Argc);
  } else if (strcmp(Bug, "code") == 0) {
    const char *volatile Code = (const char *)serve;
    Sink = *Code;
  } else if (strcmp(Bug, "return") == 0) {
    overwriteReturnAddress();
  }
}
