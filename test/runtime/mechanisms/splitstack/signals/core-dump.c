// A core dump from a crash handler on the alternate stack shows the crash.
//
// REQUIRES: core-files, gdb-python
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_splitstack -O2 -g %s -o program
// RUN: not --crash prlimit --core=134217728 --stack=8388608 ./program
// RUN: sh -c 'mv core* dump'
// RUN: gdb -nx -batch -ex bt program dump | FileCheck %s
// RUN: rm dump
// CHECK: in giveUp
// CHECK: <signal handler called>
// CHECK-NEXT: crash
// CHECK: in main

#include "Inputs/signals.h"

static char Alternate[65536];
static volatile int *volatile Nowhere;

static void giveUp(int Signal, siginfo_t *Info, void *Context) { abort(); }

static void crash(void) { *Nowhere = 0; }

int main(void) {
  REQUIRE(!sigaltstack(&(stack_t){Alternate, 0, sizeof(Alternate)}, NULL));
  handle(SIGSEGV, giveUp, SA_ONSTACK);
  return nest(3, crash) != 3;
}
