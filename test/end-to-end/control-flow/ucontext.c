// ucontext fibres, with stacks in every part of the address space.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 -fPIC | FileCheck %s
// RUN: %compare %s -O2 -fno-pic -no-pie | FileCheck %s
// RUN: %compare %s -O2 -static | FileCheck %s
// RUN: %compare %s -O2 -static-pie | FileCheck %s

#include "Inputs/nest.h"
#include "Inputs/stacks.h"

#include <ucontext.h>

static ucontext_t Main, Fibre;
static long Total;

static void yield(void) { REQUIRE(swapcontext(&Fibre, &Main) == 0); }
static void resume(void) { REQUIRE(swapcontext(&Main, &Fibre) == 0); }

SUBJECT static void fibreBody(void) {
  for (long Depth = 1; Depth <= 10; ++Depth)
    Total += nest(Depth, yield);
  ATTACK_ON_THIS_STACK();
}

SUBJECT static void runFibre(const char *Name, char *Stack) {
  REQUIRE(getcontext(&Fibre) == 0);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = StackSize};
  Fibre.uc_link = &Main;
  makecontext(&Fibre, fibreBody, 0);
  Total = 0;
  for (long Depth = 0; Depth <= 10; ++Depth)
    Total += 100 * nest(Depth, resume);
  printf("%s: %ld\n", Name, Total);
  ATTACK();
}

static void rewindMain(void) { setcontext(&Main); }

SUBJECT static int returnsRepeatedly(void) {
  volatile int Returns = 0;
  getcontext(&Main);
  if (++Returns < 5)
    nest(Returns, rewindMain);
  ATTACK();
  return Returns;
}

int main(void) {
  forEachStack(runFibre);
  // CHECK-COUNT-5: : 5555
  printf("%d returns\n", returnsRepeatedly());
  // CHECK-NEXT: 5 returns
  return 0;
}
