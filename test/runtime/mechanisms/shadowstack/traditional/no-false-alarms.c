// Correct programs in which frames do not nest as usual. Each is still protected
// afterwards.
//
// RUN: %clang_plain -O2 %s -o %t.plain && %hijacked %t.plain
// RUN: %clang_traditional -O2 %s -o %t && env BACKSTOP_OPTIONS=shadow_stack_kb=4 %caught %t
// RUN: %clang_traditional -Os %s -o %t && env BACKSTOP_OPTIONS=shadow_stack_kb=4 %caught %t

#define _GNU_SOURCE
#include "../Inputs/exercise.h"

#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>

#define SUBJECT __attribute__((noinline, disable_tail_calls)) static
#define UNPROTECTED __attribute__((disable_sanitizer_instrumentation)) SUBJECT

enum { StackSize = 64 << 10, TrapFlag = 0x100 };

static sigjmp_buf Target;
static volatile int Yes = 1, Size = 16, Done;
static void *volatile Escaped;

static void nothing(void) {}
static void (*volatile Nothing)(void) = nothing;
SUBJECT void work(void) { Nothing(); }

// Fibres whose stacks lie above that of a thread with no protected frame.
static ucontext_t Scheduler, Fibres[2];

SUBJECT void fibre(int Index) { swapcontext(&Fibres[Index], &Scheduler); }

UNPROTECTED void *schedule(void *Argument) {
  work();
  for (int Turn = 0; Turn < 4; ++Turn)
    swapcontext(&Scheduler, &Fibres[Turn % 2]);
  return Argument;
}

SUBJECT void fibresAboveEmptyStack(void) {
  char Stacks[2][StackSize];
  for (int I = 0; I < 2; ++I) {
    getcontext(&Fibres[I]);
    Fibres[I].uc_stack = (stack_t){Stacks[1 - I], 0, StackSize};
    Fibres[I].uc_link = &Scheduler;
    makecontext(&Fibres[I], (void (*)(void))fibre, 1, I);
  }
  runThread(schedule, NULL);
}

// A child that shares the thread's storage, and runs beside it.
static int child(void *Unused) {
  while (!Done)
    work();
  return Unused != NULL;
}

SUBJECT void sharedClone(void) {
  char Stack[StackSize];
  int Status = 1;
  pid_t Child = clone(child, Stack + StackSize, CLONE_VM | SIGCHLD, NULL);
  for (int I = 0; I < 300000; ++I)
    work();
  Done = 1;
  REQUIRE(waitpid(Child, &Status, 0) == Child && Status == 0);
}

SUBJECT void jumpOut(void) {
  if (Yes)
    siglongjmp(Target, 1);
}

SUBJECT void jumpOutOfAlloca(void) {
  volatile char Padding[2048];
  Padding[0] = 0;
  Escaped = __builtin_alloca(Size + Padding[0]);
  jumpOut();
}

// Its rsp lies in the range that is noted for the child.
SUBJECT void unwindBesideGuest(void) {
  char Stack[StackSize] __attribute__((aligned(64)));
  int Flags = CLONE_VM | CLONE_VFORK | SIGCHLD;
  REQUIRE(waitpid(clone(child, Stack + StackSize, Flags, NULL), NULL, 0) > 0);
  if (!sigsetjmp(Target, 0))
    jumpOutOfAlloca();
}

UNPROTECTED void unwindInHandler(int Signal) {
  // NOLINTNEXTLINE(bugprone-signal-handler): the signal is synchronous.
  if (!sigsetjmp(Target, 0))
    jumpOut();
  Done = Signal;
}

// The signal comes between two instructions, not in a call.
SUBJECT void interruptedAlloca(void) {
  Escaped = __builtin_alloca(Size);
  signal(SIGTRAP, unwindInHandler);
  __builtin_debugtrap();
  REQUIRE(Done == SIGTRAP);
  work();
}

// Abandons a call at each of its instructions, more often than the shadow has
// entries, and in a frame with room for a signal's.
static volatile int StepsLeft;

UNPROTECTED void step(int Signal, siginfo_t *Info, void *Context) {
  (void)Signal, (void)Info;
  ((ucontext_t *)Context)->uc_mcontext.gregs[REG_EFL] |= TrapFlag;
  if (!StepsLeft--)
    siglongjmp(Target, 1);
}

SUBJECT void abandonEverywhere(void) {
  static struct sigaction Action = {.sa_sigaction = step,
                                    .sa_flags = SA_SIGINFO};
  char Padding[2048];
  Escaped = Padding;
  REQUIRE(!sigaction(SIGTRAP, &Action, NULL));
  for (volatile int Round = 0; Round < 6000; ++Round) {
    work();
    StepsLeft = Round % 20 + (Round % 7 ? 0 : 20);
    if (sigsetjmp(Target, 1))
      continue;
    __builtin_debugtrap();
    for (;;)
      work();
  }
}

int main(void) {
  fibresAboveEmptyStack();
  sharedClone();
  unwindBesideGuest();
  interruptedAlloca();
  abandonEverywhere();
  exercise();
  return 0;
}
