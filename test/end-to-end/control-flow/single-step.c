// A signal arrives after every instruction, by way of the trap flag. Its handler
// runs protected code, then unwinds. It knows the true frames from having seen
// every call, and requires exactly those, with their callee-saved registers.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 | FileCheck %s
// RUN: %compare %s -Os -fPIC | FileCheck %s
// RUN: %compare %s -O2 -fno-omit-frame-pointer -mno-red-zone | FileCheck %s
// RUN: %compare %s -O2 -static | FileCheck %s

#define _GNU_SOURCE
#include "Inputs/nest.h"
#include "Inputs/shapes.h"

#include <execinfo.h>
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

enum { TrapFlag = 0x100, MaxDepth = 32, LongestCall = 15 };

static const struct {
  int Dwarf, Context;
} CalleeSaved[] = {{3, REG_RBX},  {6, REG_RBP},  {12, REG_R12},
                   {13, REG_R13}, {14, REG_R14}, {15, REG_R15}};
enum { NumCalleeSaved = sizeof(CalleeSaved) / sizeof(CalleeSaved[0]) };

// The calls in progress, outermost first.
static struct Call {
  Word Slot, ReturnAddress, Registers[NumCalleeSaved];
} Calls[MaxDepth];
static int Depth;

static Word Pc, Sp;
static void *SignalReturn;
static long Steps;
static volatile int Finished;

// The stack that this reads may be an isolated one.
__attribute__((disable_sanitizer_instrumentation)) static Word peek(Word At) {
  return *(Word *)At;
}

static void followCalls(const greg_t *Registers) {
  Word LastPc = Pc, LastSp = Sp;
  Pc = Registers[REG_RIP];
  Sp = Registers[REG_RSP];
  // A return by a jump pops the address one instruction before it is over.
  // The split stack's routine that moves an anchor takes its own along.
  if (Depth && (Sp > Calls[Depth - 1].Slot || Sp == LastSp + 8) &&
      Pc == Calls[Depth - 1].ReturnAddress)
    --Depth;

  Word Top = peek(Sp);
  if (Sp != LastSp - 8 || Top <= LastPc || Top > LastPc + LongestCall)
    return;
  REQUIRE(Depth < MaxDepth);
  struct Call *New = &Calls[Depth++];
  New->Slot = Sp;
  New->ReturnAddress = Top;
  for (int I = 0; I < NumCalleeSaved; ++I)
    New->Registers[I] = Registers[CalleeSaved[I].Context];
}

static void requireEqual(const char *What, Word Found, Word Expected) {
  if (Found == Expected)
    return;
  fprintf(stderr, "at runShapes%+ld, %s is %#lx, not %#lx\n",
          (long)(Pc - (Word)runShapes), What, Found, Expected);
  _exit(1);
}

// *State counts the calls yet to be seen, and is -1 in the handler's frames.
static _Unwind_Reason_Code checkFrame(struct _Unwind_Context *Frame,
                                      void *State) {
  int *Left = State;
  if (*Left < 0) {
    int IsInterrupted;
    if (_Unwind_GetIPInfo(Frame, &IsInterrupted) == Pc && IsInterrupted)
      *Left = Depth;
    return _URC_NO_REASON;
  }
  if (*Left == 0)
    return _URC_END_OF_STACK;
  const struct Call *Call = &Calls[--*Left];
  requireEqual("a return address", _Unwind_GetIP(Frame), Call->ReturnAddress);
  for (int I = 0; I < NumCalleeSaved; ++I)
    requireEqual("a callee-saved register",
                 _Unwind_GetGR(Frame, CalleeSaved[I].Dwarf),
                 Call->Registers[I]);
  return _URC_NO_REASON;
}

static void checkBacktrace(void) {
  void *Trace[2 * MaxDepth];
  int Size = backtrace(Trace, 2 * MaxDepth), Next = 0;
  // The handler's own frames may have that address too.
  while (Next < Size && Trace[Next] != SignalReturn)
    ++Next;
  while (Next < Size && (Word)Trace[Next] != Pc)
    ++Next;
  REQUIRE(Next + Depth < Size);
  for (int I = Depth; I--;)
    requireEqual("a frame", (Word)Trace[++Next], Calls[I].ReturnAddress);
}

static void unwind(void) {
  int Left = -1;
  _Unwind_Backtrace(checkFrame, &Left);
  requireEqual("the number of missed frames", Left, 0);
  checkBacktrace();
}

static void onStep(int Signal, siginfo_t *Info, void *Context) {
  (void)Signal;
  greg_t *Registers = ((ucontext_t *)Context)->uc_mcontext.gregs;
  if (Info->si_code == SI_TKILL) {
    Registers[REG_EFL] |= TrapFlag;
  } else if (Finished || Victim) {
    Registers[REG_EFL] &= ~TrapFlag;
  } else {
    ++Steps;
    SignalReturn = __builtin_return_address(0);
    followCalls(Registers);
    nest(2, Armed ? NULL : unwind);
  }
}

int main(void) {
  // The first use loads and binds the unwinder.
  void *Unused;
  backtrace(&Unused, 1);

  struct sigaction Action = {.sa_sigaction = onStep, .sa_flags = SA_SIGINFO};
  REQUIRE(sigaction(SIGTRAP, &Action, NULL) == 0);
  raise(SIGTRAP);
  Word Hash = runShapes();
  Finished = 1;

  REQUIRE(Steps > 500 || Armed);
  printf("hash %lx\n", Hash);
  // CHECK: hash {{[0-9a-f]+$}}
  return 0;
}
