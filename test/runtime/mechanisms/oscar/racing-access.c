// An access is reported even if it comes after the pages have gone and before
// the free or the realloc has returned. A sandbox holds the call at that point.
//
// RUN: %compile
// RUN: %oscar %t free 4194304 0 | FileCheck %s
// RUN: %oscar %t free 4194304 1000000 | FileCheck %s
// RUN: %oscar %t realloc 4194304 1000000 | FileCheck %s
// RUN: %oscar:oscar_backend=remap %t free 12288 0 | FileCheck %s
// CHECK: ERROR: Backstop: heap-use-after-free
// CHECK: READ
// CHECK: KILLED BY SIGABRT
//
// RUN: %run %t free 4194304 0 | FileCheck %s --check-prefix=CONTROL
// CONTROL: KILLED BY SIGSEGV

#include "Inputs/sandbox.h"

#include <semaphore.h>

static sem_t Trapped;
static const greg_t *Registers;
static char *Stale;
static int IsRealloc;

static void onTrap(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(Signal == Info->si_signo);
  Registers = ((ucontext_t *)Context)->uc_mcontext.gregs;
  sem_post(&Trapped);
  for (;;)
    pause();
}

// The filter is the other thread's alone, so this one can make its call.
static void *finishCall(void *Unused) {
  REQUIRE(sem_wait(&Trapped) == 0);
  REQUIRE(syscall(IsRealloc ? SYS_mremap : SYS_munmap, Registers[REG_RDI],
                  Registers[REG_RSI], Registers[REG_RDX], Registers[REG_R10],
                  Registers[REG_R8]) != -1);
  peek(Stale);
  _exit(0);
  return Unused;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4 && sem_init(&Trapped, 0, 0) == 0);
  alarm(20);
  IsRealloc = is(Argv[1], "realloc");
  const size_t Size = strtoul(Argv[2], NULL, 0);
  char *Start = malloc(Size);
  Stale = Start + strtoul(Argv[3], NULL, 0);
  struct sigaction Action = {.sa_sigaction = onTrap, .sa_flags = SA_SIGINFO};
  REQUIRE(Start && sigaction(SIGSYS, &Action, NULL) == 0);
  startThread(finishCall, NULL);
  filter(IsRealloc ? SYS_mremap : SYS_munmap, SECCOMP_RET_TRAP);
  free(IsRealloc ? realloc(Start, 4 * Size) : Start);
  return 1;
}
