// Handlers that the kernel enters itself share the thread's stack for signal
// frames. One that asks for an alternate stack and runs protected code there
// cannot be interrupted by another that does.
//
// RUN: %clang_splitstack -O2 -mno-red-zone %s %S/Inputs/victims.c -o %t && %t
// RUN: %run %t nested | FileCheck %s
// CHECK: ERROR: Backstop: signal-stack-overwritten: the kernel has put
// CHECK: KILLED BY SIGABRT

#include "Inputs/signals.h"

long stopSplit(void), stopToggled(void);

static volatile int Count;

static void count(int Signal, siginfo_t *Info, void *Context) { ++Count; }

static void stop(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(stopSplit() == 1 && stopToggled() == 1);
}

int main(int Argc, char **Argv) {
  (Argc > 1 ? handle : handleDirectly)(SIGTRAP, count, 0);
  handleDirectly(SIGUSR1, stop, SA_ONSTACK);
  raise(SIGUSR1);
  return Count != 2;
}
