// A signal arrives after every instruction: split, toggled, in libc, at the
// boundary between them and on the way back from another handler. Each time the
// handler runs protected code on the data stack, and unwinds to main's caller.
//
// RUN: %clang_splitstack -O2 %isolate %s -o %t && %t && %t bare
// RUN: %clang_splitstack -O0 %s -o %t && %t && %t bare

#include "Inputs/signals.h"

#include <execinfo.h>

extern const char __backstop_splitstack_code_start[],
    __backstop_splitstack_code_end[];

static volatile long Split, Toggled, Elsewhere, Finished;
static void *Outermost;

static void onStep(int Signal, siginfo_t *Info, void *Context) {
  greg_t *Registers = registersOf(Context);
  if (Info->si_code != TRAP_TRACE || Finished) {
    Registers[REG_EFL] &= ~TrapFlag;
    Registers[REG_EFL] |= Finished ? 0 : TrapFlag;
    return;
  }
  void *Pc = (void *)Registers[REG_RIP];
  if (!isWithin(Pc, __backstop_splitstack_code_start,
                __backstop_splitstack_code_end -
                    __backstop_splitstack_code_start))
    ++Elsewhere;
  else if (IS_IN_MIRROR(Registers[REG_RSP]))
    ++Split;
  else
    Toggled += IS_IN_MIRROR(Registers[REG_R14]);
  REQUIRE(!IS_IN_MIRROR(Context) && nest(20, NULL) == 20);

  void *Trace[64];
  int Size = backtrace(Trace, 64), Found = 0;
  for (int I = 0; I < Size; ++I)
    Found += Trace[I] == Pc;
  REQUIRE(Found && Trace[Size - 1] == Outermost);
}

static void stepOut(int Signal, siginfo_t *Info, void *Context) {
  __builtin_debugtrap();
}

static int compare(const void *A, const void *B) {
  return *(const int *)A - *(const int *)B;
}

static void work(void) {
  int Values[] = {3, 1, 2};
  jmp_buf Again;
  qsort(Values, 3, sizeof(int), compare);
  __asm__ volatile("nop; nop" : "+m"(Values));
  if (!setjmp(Again))
    raise(SIGUSR1);
  REQUIRE(Values[0] == 1 && Values[1] == 2 && Values[2] == 3);
}

int main(int Argc, char **Argv) {
  // As in a thread for whose kernel stack there was no room.
  if (Argc > 1)
    setStackDirectly(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  void *Trace[16];
  Outermost = Trace[backtrace(Trace, 16) - 1];
  handle(SIGUSR1, stepOut, 0);
  handle(SIGTRAP, onStep, 0);
  __builtin_debugtrap();
  REQUIRE(nest(4, work) == 4);
  Finished = 1;
  REQUIRE(Split > 50 && Toggled >= 2 && Elsewhere > 200);
  return 0;
}
