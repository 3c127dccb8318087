// A child that is made without fork handlers is stopped if it uses a small
// object or the allocator, and never changes its parent's heap.
//
// RUN: %compile
// DEFINE: %{with} = %oscar
// DEFINE: %{check} = %{with} %t _Fork | FileCheck %s && %{with} %t clone | FileCheck %s
// RUN: %{check}
// REDEFINE: %{with} = %oscar:oscar_backend=remap
// RUN: %{check}
// RUN: %run %t _Fork | FileCheck %s --check-prefix=CONTROL
//
// CHECK:      ERROR: Backstop: heap-not-inherited
// CHECK-NEXT: HINT: use fork, vfork or posix_spawn
// CHECK:      write: stopped
// CHECK-NEXT: ERROR: Backstop: heap-not-inherited
// CHECK:      malloc: stopped
// CHECK-NEXT: ERROR: Backstop: heap-not-inherited
// CHECK:      free: stopped
// CHECK-NEXT: large: ran
// CHECK-NEXT: exec: ran
// CHECK-NEXT: EXITED WITH 0
//
// CONTROL-COUNT-5: : ran

#include "../Inputs/probe.h"

static Object Small, Large;

static void act(const char *What) {
  if (is(What, "write"))
    memset(Small.Start, 2, Small.Size);
  else if (is(What, "malloc"))
    create(100, 2);
  else if (is(What, "free"))
    free(Small.Start);
  else if (is(What, "large"))
    memset(Large.Start, 2, Large.Size);
  else
    _exit(execl("/bin/true", "true", NULL));
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  Small = create(100, 1);
  Large = create(MIB, 1);
  // An earlier fork must not leave the heap open to later children.
  pid_t Child = fork();
  if (Child == 0)
    _exit(0);
  awaitSuccess(Child);

  const char *Actions[] = {"write", "malloc", "free", "large", "exec"};
  for (size_t I = 0; I < LENGTH(Actions); ++I) {
    Child = is(Argv[1], "_Fork") ? _Fork()
                                 : syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (Child == 0) {
      act(Actions[I]);
      _exit(0);
    }
    int Status = awaitStatus(Child);
    REQUIRE(!Status || WTERMSIG(Status) == SIGABRT);
    dprintf(STDOUT_FILENO, "%s: %s\n", Actions[I], Status ? "stopped" : "ran");
    verify(Small);
    verify(Large);
  }
}
