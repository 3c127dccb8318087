// A child that is given a thread pointer of its own has the small objects too.
//
// RUN: %compile -fno-stack-protector
// RUN: %strict %t
// RUN: %t

#include "../Inputs/probe.h"

#include <asm/prctl.h>
#include <sched.h>

static Object Small;
static void *Storage[512];
#define POINTER (Storage + 256)

static int runChild(void *Unused) {
  void *Found = Unused;
  syscall(SYS_arch_prctl, ARCH_GET_FS, &Found);
  return (int)syscall(SYS_exit_group,
                      Found != (void *)POINTER || *Small.Start != Small.Byte);
}

int main(void) {
  static char Stack[1 << 16] __attribute__((aligned(16)));
  Small = create(100, 1);
  *POINTER = (void *)POINTER;
  // The loader cannot bind a function in such a child.
  syscall(SYS_getpid);
  awaitSuccess(clone(runChild, Stack + sizeof(Stack), CLONE_SETTLS | SIGCHLD,
                     NULL, NULL, POINTER));
  long Child = syscall(SYS_clone, CLONE_SETTLS | SIGCHLD, 0, 0, 0, POINTER);
  awaitSuccess(Child ? (pid_t)Child : runChild(NULL));
  // Containers often refuse clone3.
  const uint64_t Wanted[8] = {CLONE_SETTLS, [4] = SIGCHLD,
                              [7] = (uintptr_t)POINTER};
  if ((Child = syscall(SYS_clone3, Wanted, sizeof(Wanted))) >= 0)
    awaitSuccess(Child ? (pid_t)Child : runChild(NULL));
}
