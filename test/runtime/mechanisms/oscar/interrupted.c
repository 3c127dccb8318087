// A signal handler that has interrupted the allocator does not hang. It can
// fork, and the child has the heap. If it allocates, the program is stopped.
//
// RUN: %compile
// RUN: %oscar %t fork | FileCheck %s --implicit-check-not=Backstop
// RUN: %run %t fork | FileCheck %s
// CHECK:      the parent goes on
// CHECK-NEXT: EXITED WITH 0
//
// RUN: %oscar %t malloc | FileCheck %s --check-prefix=MALLOC
// RUN: %run %t malloc | FileCheck %s
// MALLOC:      ERROR: Backstop: heap-reentered
// MALLOC-NEXT: HINT: malloc, free and exit are not async-signal-safe.
// MALLOC:      KILLED BY SIGABRT

#include "Inputs/sandbox.h"

static Object Small;
static volatile sig_atomic_t Forks, WasCalled;

// NOLINTBEGIN(bugprone-signal-handler)
static void onSignal(int Signal, siginfo_t *Info, void *Context) {
  ((ucontext_t *)Context)->uc_mcontext.gregs[REG_RAX] = 0;
  WasCalled = Signal == Info->si_signo;
  if (!Forks) {
    free(malloc(24));
    return;
  }
  pid_t Child = fork();
  if (Child == 0)
    _exit(execl("/bin/true", "true", NULL));
  awaitSuccess(Child);
  Child = fork();
  if (Child == 0) {
    verify(Small);
    memset(Small.Start, 2, Small.Size);
    _exit(0);
  }
  awaitSuccess(Child);
}
// NOLINTEND(bugprone-signal-handler)

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  alarm(20);
  Forks = is(Argv[1], "fork");
  Small = create(100, 1);
  void *Large = malloc(64 * MIB);
  struct sigaction Action = {.sa_sigaction = onSignal, .sa_flags = SA_SIGINFO};
  REQUIRE(Large && sigaction(SIGSYS, &Action, NULL) == 0);
  // The signal comes from within the free.
  filterIf(SYS_munmap, 1, 64 * MIB, SECCOMP_RET_TRAP);
  free(Large);
  REQUIRE(WasCalled);
  verify(Small);

  pid_t Child = fork();
  if (Child == 0) {
    destroy(Small);
    _exit(0);
  }
  awaitSuccess(Child);
  say("the parent goes on");
}
