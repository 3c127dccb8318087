// Two correct programs look exactly like a pivot. Each report names the cause,
// and its remedy works.
//
// DEFINE: %{stop} = env BACKSTOP_OPTIONS=symbolize=0 not --crash
// RUN: %clang_traditional -O2 %s -o %t
// RUN: %{stop} %t inner-stack 2>&1 | FileCheck %s --check-prefix=INNER
// RUN: %{stop} %t handler 2>&1 | FileCheck %s --check-prefix=HANDLER
// RUN: %clang_traditional -O2 -DREMEDY %s -o %t && %t inner-stack && %t handler
// INNER: HINT: a fibre or signal stack inside the thread's own {{.*}}__backstop_note_stack
// HANDLER: HINT: an unprotected signal handler {{.*}}compile the handler with -fsanitize=shadowstack.

#include "../Inputs/exercise.h"

#include <backstop/backstop.h>
#include <setjmp.h>
#include <signal.h>

#define SUBJECT __attribute__((noinline, disable_tail_calls)) static

static void *volatile Escaped;
static volatile int Size = 16;
static sigjmp_buf Target;

__attribute__((naked, noinline)) static void callOn(char *Top,
                                                    void (*Function)(void)) {
  __asm__("push %rbp; mov %rsp, %rbp; mov %rdi, %rsp; call *%rsi; leave; ret");
}

static void work(void) { REQUIRE(descend(1) == 1); }

SUBJECT void switchTo(char *Top) { callOn(Top, work); }

SUBJECT void innerStack(void) {
  _Alignas(16) char Stack[64 << 10];
#ifdef REMEDY
  __backstop_note_stack(Stack, sizeof(Stack));
#endif
  switchTo(Stack + sizeof(Stack));
}

SUBJECT void jumpOutOfAlloca(void) {
  // NOLINTNEXTLINE(bugprone-signal-handler): the signal is synchronous.
  Escaped = __builtin_alloca(Size);
  if (Size)
    siglongjmp(Target, 1);
}

#ifndef REMEDY
BACKSTOP_NO_SHADOWSTACK
#endif
SUBJECT void unwindInHandler(int Signal) {
  (void)Signal;
  // NOLINTNEXTLINE(bugprone-signal-handler): the signal is synchronous.
  if (!sigsetjmp(Target, 0))
    jumpOutOfAlloca();
}

SUBJECT void interruptedAlloca(void) {
  Escaped = __builtin_alloca(Size);
  signal(SIGTRAP, unwindInHandler);
  __builtin_debugtrap();
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (is(Argv[1], "inner-stack"))
    innerStack();
  else
    interruptedAlloca();
  return 0;
}
