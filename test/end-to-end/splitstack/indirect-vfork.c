// A function that returns twice may be called through a pointer, in the file
// that takes its address.
//
// RUN: %clang_splitstack -O2 %s -o %t && %t
// RUN: %clang_splitstack -O0 -fexceptions -fPIC %s -o %t && %t

#include "require.h"

#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static void release(const int *Unused) {}

// The child makes its own calls on the return stack that the parent waits on.
NOINLINE static int statusOfChild(pid_t (*volatile Start)(void)) {
  // With exceptions, this gives the call a landing pad.
  __attribute__((cleanup(release))) int Status = 0;
  const pid_t Child = Start();
  if (!Child)
    _exit(7);
  REQUIRE(waitpid(Child, &Status, 0) == Child);
  return WEXITSTATUS(Status);
}

NOINLINE static void jumpBack(int (*volatile Save)(jmp_buf)) {
  static jmp_buf Target;
  if (!Save(Target))
    longjmp(Target, 1);
}

int main(void) {
  REQUIRE(statusOfChild(fork) == 7);
  // NOLINTNEXTLINE(bugprone-unsafe-functions): it is what this tests.
  REQUIRE(statusOfChild(vfork) == 7);
  jumpBack(_setjmp);
}
