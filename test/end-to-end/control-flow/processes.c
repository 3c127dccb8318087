// New processes are protected, and leave their parent's shadow intact, whether
// they share its memory or have a copy.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
// RUN: %compare %s -O2 -static | FileCheck %s

#define _GNU_SOURCE
#include "Inputs/nest.h"

#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum { ChildDepth = 42 };

// A child that was hijacked or stopped takes its parent with it, the same way.
static int await(pid_t Child) {
  int Status;
  REQUIRE(Child > 0 && waitpid(Child, &Status, 0) == Child);
  if (WIFSIGNALED(Status))
    raise(WTERMSIG(Status));
  if (WEXITSTATUS(Status) != ChildDepth)
    _exit(WEXITSTATUS(Status));
  return WEXITSTATUS(Status);
}

SUBJECT static int childBody(void *Attack) {
  int Depth = (int)nest(ChildDepth, NULL);
  ATTACK_FROM_CALLEE_IF(Attack);
  return Depth;
}

// The child returns through a frame that its parent made, then reuses the slot.
SUBJECT static pid_t forkAndReturn(int *Result) {
  pid_t Child = fork();
  if (Child == 0)
    ATTACK();
  else
    *Result = await(Child);
  return Child;
}

SUBJECT static int viaFork(void) {
  int Result;
  if (forkAndReturn(&Result) == 0)
    _exit(childBody(NULL));
  ATTACK();
  return Result;
}

SUBJECT static int viaVfork(void) {
  pid_t Child = vfork(); // NOLINT(bugprone-unsafe-functions)
  if (Child == 0)
    _exit(childBody((void *)IS_ARMED()));
  ATTACK();
  return await(Child);
}

SUBJECT static int viaSpawn(char *Program) {
  char *Arguments[] = {Program, "child", NULL};
  pid_t Child;
  REQUIRE(posix_spawn(&Child, Program, NULL, NULL, Arguments, environ) == 0);
  ATTACK();
  return await(Child);
}

SUBJECT static int viaClone(int Flags, long Attack) {
  static _Alignas(16) char Stack[128 * 1024];
  int Result = await(
      clone(childBody, Stack + sizeof(Stack), Flags | SIGCHLD, (void *)Attack));
  ATTACK();
  return Result;
}

int main(int Argc, char **Argv) {
  if (Argc > 1)
    return childBody((void *)IS_ARMED());
  setvbuf(stdout, NULL, _IONBF, 0);
  printf("fork %d\n", viaFork());
  printf("vfork %d\n", viaVfork());
  printf("posix_spawn %d\n", viaSpawn(Argv[0]));
  printf("clone %d\n", viaClone(0, IS_ARMED()));
  printf("clone, sharing memory %d\n", viaClone(CLONE_VM, IS_ARMED()));
  // CHECK-COUNT-5: {{ 42$}}
  return 0;
}
