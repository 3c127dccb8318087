// A function that returns twice may be called through a pointer that comes from
// elsewhere.
//
// RUN: %clang_splitstack -O2 %s -o %t && %t
// RUN: %clang_splitstack -O0 -fexceptions -fPIC %s -o %t && %t

#define _GNU_SOURCE
#include "require.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static void release(const int *Unused) {}

NOINLINE static int statusOfChild(pid_t (*Start)(void)) {
  // With exceptions, this gives the call a landing pad.
  __attribute__((cleanup(release))) int Status = 0;
  const pid_t Child = Start();
  if (!Child)
    _exit(7);
  REQUIRE(waitpid(Child, &Status, 0) == Child);
  return WEXITSTATUS(Status);
}

// Only the later call shows what the buffer is.
NOINLINE static void jumpBack(int (*Save)(void *), void *volatile Target) {
  if (!Save(Target))
    longjmp(Target, 1);
}

// Only the buffer shows what the calls do.
NOINLINE static void jumpBackByPointer(int (*Save)(sigjmp_buf, int),
                                       void (*Jump)(sigjmp_buf, int)) {
  __attribute__((cleanup(release))) int Unused = 0;
  sigjmp_buf Target;
  if (Save(Target, 1))
    return;
  Jump(Target, 1);
  REQUIRE(!"the jump has come back");
}

NOINLINE static int countRounds(int (*Save)(ucontext_t *),
                                int (*Resume)(const ucontext_t *)) {
  static ucontext_t Context;
  volatile int Rounds = 0;
  Save(&Context);
  if (++Rounds < 3)
    Resume(&Context);
  return Rounds;
}

static void *find(const char *Name) { return dlsym(RTLD_NEXT, Name); }

int main(void) {
  REQUIRE(statusOfChild(find("fork")) == 7);
  REQUIRE(statusOfChild(find("vfork")) == 7);
  jmp_buf Target;
  jumpBack(find("_setjmp"), Target);
  jumpBackByPointer(find("__sigsetjmp"), find("siglongjmp"));
  REQUIRE(countRounds(find("getcontext"), find("setcontext")) == 3);
}
