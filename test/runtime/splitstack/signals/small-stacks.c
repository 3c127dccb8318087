// A runtime like Go's adopts the alternate stack that the kernel tells it of, and
// runs its own code on stacks that have no room for a signal.
//
// RUN: %clang_plain -O2 -c %s -o %t.o
// RUN: %clang_plain %t.o -o %t && %t
// RUN: %clang_splitstack %t.o -o %t && %t

#include "Inputs/signals.h"

static stack_t Known;
static volatile int Handled;
static struct {
  char Neighbour[1 << 14], Stack[512];
} Memory;

static void onSignal(int Signal, siginfo_t *Info, void *Context) {
  Handled += isWithin(&Signal, Known.ss_sp, Known.ss_size);
}

static void onSmallStack(void) { __builtin_debugtrap(); }

static void *run(void *Unused) {
  static char Own[1 << 16];
  setStackDirectly(NULL, &Known);
  if (Known.ss_flags & SS_DISABLE) {
    Known = (stack_t){Own, 0, sizeof(Own)};
    setStackDirectly(&Known, NULL);
  }
  ucontext_t Home, Small;
  getcontext(&Small);
  Small.uc_stack = (stack_t){Memory.Stack, 0, sizeof(Memory.Stack)};
  Small.uc_link = &Home;
  makecontext(&Small, onSmallStack, 0);
  swapcontext(&Home, &Small);
  return NULL;
}

int main(void) {
  handle(SIGTRAP, onSignal, SA_ONSTACK);
  run(NULL);
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, run, NULL) &&
          !pthread_join(Thread, NULL) && Handled == 2);
  for (size_t I = 0; I < sizeof(Memory.Neighbour); ++I)
    REQUIRE(!Memory.Neighbour[I]);
  return 0;
}
