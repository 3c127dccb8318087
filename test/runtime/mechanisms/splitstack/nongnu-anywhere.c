// The nongnu libunwind's trace is whole wherever a signal stops the routines
// that hold a return address in a register.
//
// REQUIRES: nongnu-libunwind
// RUN: %clang_splitstack -O2 %s -l:libunwind.so.8 -o %t && %t

#define _GNU_SOURCE
#include "Inputs/split.h"

#include <alloca.h>
#include <backstop/backstop.h>
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

enum { TrapFlag = 0x100 };

static uintptr_t Outer;
static volatile int Steps, WholeTraces, IsOver;

static _Unwind_Reason_Code onFrame(struct _Unwind_Context *Frame, void *Count) {
  *(volatile int *)Count += _Unwind_GetIP(Frame) == Outer;
  return _URC_NO_REASON;
}

static void onStep(int Signal, siginfo_t *Info, void *Context) {
  (void)Info;
  greg_t *Flags = &((ucontext_t *)Context)->uc_mcontext.gregs[REG_EFL];
  *Flags = IsOver ? *Flags & ~TrapFlag : *Flags | TrapFlag;
  Steps += Signal == SIGTRAP;
  _Unwind_Backtrace(onFrame, (void *)&WholeTraces);
}

static int (*volatile Last)(int) = abs;

static int endsInTailCall(int Value) { return Last(Value); }

NOINLINE static int movesAnchor(int Size) {
  volatile char *Bytes = alloca(Size);
  *Bytes = 1;
  return Last(-1) + *Bytes;
}

BACKSTOP_NO_SPLITSTACK NOINLINE static int other(int (*volatile Next)(int)) {
  return Next(64) + 1;
}

NOINLINE static int stepThrough(void) {
  Outer = (uintptr_t)__builtin_return_address(0);
  raise(SIGTRAP);
  int Result = other(endsInTailCall) + other(movesAnchor);
  IsOver = 1;
  return Result;
}

int main(void) {
  struct sigaction Action = {.sa_sigaction = onStep, .sa_flags = SA_SIGINFO};
  REQUIRE(sigaction(SIGTRAP, &Action, NULL) == 0);
  REQUIRE(stepThrough() == 68);
  printf("%d of %d\n", WholeTraces, Steps);
  REQUIRE(Steps > 100 && WholeTraces == Steps);
}
