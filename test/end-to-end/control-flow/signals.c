// Signal handlers are protected: nested in each other, on the interrupted stack
// and on alternate stacks in every part of the address space.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
// RUN: %compare %s -O2 -fno-pic -no-pie | FileCheck %s
// RUN: %compare %s -O2 -static | FileCheck %s

#include "Inputs/nest.h"
#include "Inputs/stacks.h"

#include <signal.h>

enum { Levels = 3 };

static volatile long Level, Total;
static char *volatile Alternate;

static void raiseSignal(void) { raise(SIGUSR1); }

// The address that a handler returns to is the C library's call of sigreturn.
SUBJECT static void handler(int Signal) {
  char Here;
  REQUIRE(Signal == SIGUSR1);
  REQUIRE(!Alternate || (unsigned long)(&Here - Alternate) < StackSize);
  long Below = nest(10, ++Level < Levels ? raiseSignal : NULL);
  Total += Below;
  ATTACK_ON_THIS_STACK();
}

SUBJECT static void interrupt(const char *Name, char *Stack) {
  Alternate = Stack;
  stack_t Setting = {.ss_sp = Stack, .ss_size = StackSize};
  REQUIRE(!Stack || sigaltstack(&Setting, NULL) == 0);
  Level = Total = 0;
  long Interrupted = nest(5, raiseSignal);
  printf("%s: %ld\n", Name, Interrupted + Total);
  Setting.ss_flags = SS_DISABLE;
  REQUIRE(sigaltstack(&Setting, NULL) == 0);
  ATTACK();
}

int main(void) {
  struct sigaction Action = {.sa_handler = handler,
                             .sa_flags = SA_NODEFER | SA_ONSTACK};
  REQUIRE(sigaction(SIGUSR1, &Action, NULL) == 0);
  AttackThisStack = IS_ARMED();
  interrupt("no alternate stack", NULL);
  forEachStack(interrupt);
  // CHECK-COUNT-6: : 35
  return 0;
}
