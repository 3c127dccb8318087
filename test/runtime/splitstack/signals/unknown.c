// What the runtime does not get to see.
//
// In an unprotected program, the kernel's frame goes where rsp is.
// RUN: %clang_splitstack -O2 -mno-red-zone -fPIC -shared %S/Inputs/victims.c -o %t.so
// RUN: %clang_plain -O2 %s %t.so -o %t && %t
//
// A stack that is set by a system call serves, until signals nest on it.
// RUN: %clang_splitstack -O2 %s %t.so -o %t && %t
// RUN: %run %t nested | FileCheck %s
// CHECK: ERROR: Backstop: signal-stack-overwritten: the kernel has put
// CHECK: KILLED BY SIGABRT

#include "Inputs/signals.h"

long stopSplit(void), stopToggled(void);

static char Alternate[65536];
static volatile int OnAlternate, Elsewhere, Nests;

static void count(int Signal, siginfo_t *Info, void *Context) {
  ++*(isWithin(Context, Alternate, sizeof(Alternate)) ? &OnAlternate
                                                      : &Elsewhere);
  if (Nests)
    stopSplit();
}

int main(int Argc, char **Argv) {
  REQUIRE(!syscall(SYS_sigaltstack, &(stack_t){Alternate, 0, sizeof(Alternate)},
                   NULL));
  handle(SIGTRAP, count, 0);
  REQUIRE(stopSplit() == 1 && stopToggled() == 1 && Elsewhere == 2);
  Nests = Argc > 1;
  handle(SIGTRAP, count, SA_ONSTACK | SA_NODEFER);
  REQUIRE(stopSplit() == 1 && stopToggled() == 1 && OnAlternate == 2);
  return 0;
}
