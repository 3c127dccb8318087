// A child that returns from syscall on a new stack has the small objects too.
//
// RUN: %compile
// RUN: %strict %t
// RUN: %t
// RUN: %backstop_clang -fsanitize=oscar -static -O1 -pthread %s -o %t && %t
// RUN: %backstop_clang -fsanitize=shadowstack,oscar -O1 -pthread %s -o %t && %t

#include "../Inputs/probe.h"

enum { Words = 8192 };

static Object Small;
static void *Stack[Words] __attribute__((aligned(16)));

static void runChild(void) {
  const uintptr_t Frame = (uintptr_t)__builtin_frame_address(0);
  int Pipe[2];
  _exit(Frame - (uintptr_t)Stack >= sizeof(Stack) || pipe(Pipe) ||
        write(Pipe[1], Small.Start, 1) != 1 || *Small.Start != Small.Byte);
}

int main(void) {
  Small = create(100, 1);
  void **Top = Stack + Words - 2;
  *Top = (void *)runChild;
  awaitSuccess((pid_t)syscall(SYS_clone, SIGCHLD, Top, 0, 0, 0));
  // Containers often refuse clone3.
  const uint64_t Wanted[8] = {
      [4] = SIGCHLD, (uintptr_t)Stack, (char *)Top - (char *)Stack};
  const long Child = syscall(SYS_clone3, Wanted, sizeof(Wanted));
  if (Child >= 0)
    awaitSuccess((pid_t)Child);
}
