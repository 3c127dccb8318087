// A child that libc makes without fork handlers has a heap of its own too, and
// can pass it to exec. One that is made behind libc's back is stopped if it uses
// a small object or the allocator. Neither changes its parent's heap.
//
// RUN: %compile
// RUN: %strict %t
// RUN: %t
// RUN: %oscar %t inline | FileCheck %s
// RUN: %link && %linked %t | FileCheck %s --check-prefix=LINKED
// RUN: %link -static && %linked %t | FileCheck %s --check-prefix=LINKED
// RUN: %link -fsanitize=splitstack && %linked %t | FileCheck %s --check-prefix=LINKED
//
// CHECK:      ERROR: Backstop: heap-not-inherited
// CHECK-NEXT: HINT: use a function of libc's
// CHECK:      EXITED WITH 0
// LINKED-NOT: Backstop
// LINKED:     EXITED WITH 0

#include "../Inputs/probe.h"

#include <sched.h>

static Object Small, Large;
static int HasWritten[2];

static int runChild(void *Expected) {
  REQUIRE(read(HasWritten[0], &(char){0}, 1) == 1);
  REQUIRE(isFilled(Small.Start, Small.Size, (uintptr_t)Expected));
  memset(Small.Start, 0, Small.Size);
  memset(Large.Start, 0, Large.Size);
  free(Small.Start);
  churn(0, 200);
  _exit(execl(strdup("/bin/true"), "true", NULL));
}

static pid_t forkInline(void) {
  long Result = SYS_fork;
  __asm__ volatile("syscall" : "+a"(Result) : : "rcx", "r11", "memory");
  return (pid_t)Result;
}

enum Way { Plain, Bare, Clone, CloneCall, Clone3Call, ForkCall, Inline };

static pid_t makeChild(enum Way How, void *Argument) {
  static char Stack[1 << 16] __attribute__((aligned(16)));
  // The fifth field is the signal.
  const uint64_t Wanted[8] = {[4] = SIGCHLD};
  switch (How) {
  case Bare:
    return _Fork();
  case Clone:
    return clone(runChild, Stack + sizeof(Stack), SIGCHLD, Argument);
  case CloneCall:
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  case Clone3Call: {
    // Containers often refuse this one.
    const long Child = syscall(SYS_clone3, Wanted, sizeof(Wanted));
    return Child < 0 ? fork() : (pid_t)Child;
  }
  case ForkCall:
    return (pid_t)syscall(SYS_fork);
  case Inline:
    return forkInline();
  default:
    return fork();
  }
}

int main(int Argc, char **Argv) {
  Small = create(100, 1);
  Large = create(MIB, 1);
  REQUIRE(pipe(HasWritten) == 0 && setenv("ON_THE_HEAP", Argv[0], 1) == 0);
  for (enum Way How = Plain; How < Inline + (Argc == 2); ++How) {
    void *Expected = (void *)(uintptr_t)Small.Byte;
    pid_t Child = makeChild(How, Expected);
    if (Child == 0)
      runChild(Expected);
    memset(Small.Start, ++Small.Byte, Small.Size);
    REQUIRE(write(HasWritten[1], "", 1) == 1);
    REQUIRE((awaitStatus(Child) & ~WCOREFLAG) == (How == Inline ? SIGABRT : 0));
    verify(Small);
    verify(Large);
  }
}
