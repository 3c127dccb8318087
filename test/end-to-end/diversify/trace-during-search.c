// A profiler can take a backtrace at any instruction of the search for a
// handler, while the personality routine has a return address replaced.
//
// RUN: %clang_diversify %seed=1 -O2 %xor -Wl,-z,now %s -o %t && %t

#define _GNU_SOURCE
#include "require.h"

#include <execinfo.h>
#include <signal.h>
#include <unwind.h>

enum { TrapFlag = 0x100, MostFrames = 32 };
static volatile int Traces, IsStepping;

static void onStep(int Signal, siginfo_t *Info, void *Context) {
  void *Pcs[MostFrames];
  int Size = backtrace(Pcs, MostFrames);
  REQUIRE(Size > 2 && Size < MostFrames);
  ++Traces;
  greg_t *Flags = &((ucontext_t *)Context)->uc_mcontext.gregs[REG_EFL];
  *Flags = IsStepping ? *Flags | TrapFlag : *Flags & ~TrapFlag;
}

int main(void) {
  struct sigaction Action = {.sa_sigaction = onStep, .sa_flags = SA_SIGINFO};
  sigaction(SIGTRAP, &Action, NULL);
  // The first round only starts the unwinder, which takes locks for that.
  for (int Round = 0; Round != 2; ++Round) {
    struct _Unwind_Exception Foreign = {.exception_class = 1};
    IsStepping = Round;
    __builtin_debugtrap();
    REQUIRE(_Unwind_RaiseException(&Foreign) == _URC_END_OF_STACK);
    IsStepping = 0;
  }
  REQUIRE(Traces > 1000);
  return 0;
}
