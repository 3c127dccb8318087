// A fibre or a signal stack can be a local array, inside the thread's own stack.
//
// RUN: %clang_plain -O2 -I%root/runtime/include %s -o %t.plain
// RUN: %clang_traditional -O2 %s -o %t.inline && %clang_traditional -O0 %s -o %t.stubs
// DEFINE: %{kind} = ucontext
// DEFINE: %{check} = %hijacked %t.plain %{kind} && %caught %t.inline %{kind} && %caught %t.stubs %{kind}
// RUN: %{check}
// REDEFINE: %{kind} = signal
// RUN: %{check}
// REDEFINE: %{kind} = annotated
// RUN: %{check}
//
// The annotations are harmless under the parallel layout. Under this one, a
// library that hides its set-up from the compiler does need them.
// RUN: %clang_shadowstack -O2 %s -o %t.parallel && %caught %t.parallel annotated
// RUN: not --crash %t.inline hidden 2>&1 | FileCheck %s
// CHECK: return-address-mismatch

#include "../Inputs/exercise.h"

#include <backstop/backstop.h>
#include <signal.h>
#include <ucontext.h>

#ifndef __SANITIZE_SHADOWSTACK__
#define __backstop_note_stack(Start, Size) (void)0
#define __backstop_forget_stack(Start, Size) (void)0
#endif

#define SUBJECT __attribute__((noinline, disable_tail_calls)) static

enum { StackSize = 128 << 10 };

static ucontext_t Main, Fibres[2];
static int Current;
static const char *Kind;

// Switches with live frames on both sides.
SUBJECT void switchDeep(ucontext_t *From, ucontext_t *To, int Depth) {
  if (Depth)
    switchDeep(From, To, Depth - 1);
  else
    REQUIRE(!swapcontext(From, To));
}

static void fibre(void) {
  ucontext_t *Self = &Fibres[Current];
  for (int Depth = 0; Depth < 3; ++Depth)
    switchDeep(Self, &Main, Depth);
  if (Self == &Fibres[1])
    exercise();
}

SUBJECT void start(ucontext_t *Fibre, char *Stack) {
  void (*volatile Hidden)(ucontext_t *, void (*)(void), int, ...) = makecontext;
  REQUIRE(!getcontext(Fibre));
  Fibre->uc_stack = (stack_t){.ss_sp = Stack, .ss_size = StackSize};
  Fibre->uc_link = &Main;
  if (is(Kind, "annotated"))
    __backstop_note_stack(Stack, StackSize);
  if (is(Kind, "ucontext"))
    makecontext(Fibre, fibre, 0);
  else
    Hidden(Fibre, fibre, 0);
}

// Its frame, and those of its callers, lie between the two stacks.
SUBJECT void runBoth(void) {
  char Stack[StackSize];
  start(&Fibres[1], Stack);
  for (int Turn = 0; Turn < 8; ++Turn) {
    Current = Turn % 2;
    switchDeep(&Main, &Fibres[Current], Turn);
  }
  __backstop_forget_stack(Stack, StackSize);
}

static void onSignal(int Signal) {
  (void)Signal;
  exercise(); // NOLINT(bugprone-signal-handler): raise() is the only source.
}

SUBJECT void raiseSignal(void) { raise(SIGUSR1); }

SUBJECT void run(void) {
  char Stack[StackSize];
  if (!is(Kind, "signal")) {
    start(&Fibres[0], Stack);
    runBoth();
    return;
  }
  struct sigaction Action = {.sa_handler = onSignal, .sa_flags = SA_ONSTACK};
  REQUIRE(!sigaltstack(&(stack_t){.ss_sp = Stack, .ss_size = StackSize}, NULL));
  REQUIRE(!sigaction(SIGUSR1, &Action, NULL));
  raiseSignal();
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  Kind = Argv[1];
  run();
  // Ordinary frames now take the place of those stacks.
  REQUIRE(descend(80) == 80);
  return 0;
}
