// The program's handler gets every fault but a stale access, however it was
// installed and however the allocator came in.
//
// DEFINE: %{with} = %oscar
// DEFINE: %{check} = \
// DEFINE:   %{with} %t sigaction | FileCheck %s && \
// DEFINE:   %{with} %t signal | FileCheck %s && \
// DEFINE:   %{with} %t stack | FileCheck %s --check-prefixes=CHECK,STACK && \
// DEFINE:   %{with} %t none | FileCheck %s --check-prefix=NONE
// RUN: %compile && %{check}
// RUN: %run %t sigaction | FileCheck %s --check-prefix=CONTROL
// REDEFINE: %{with} = %linked
// RUN: %link && %{check}
// RUN: %link -static && %{check}
// RUN: %link -shared-libsan && %{check}
//
// Here the executable has stand-ins for sigaction and signal of its own.
// REDEFINE: %{with} = %oscar
// RUN: %clang_xom -O1 -fno-builtin -pthread %s -o %t && %{check}
//
// STACK:      handled a stack overflow
// CHECK:      handled a null pointer
// CHECK-NEXT: handled a protected object
// CHECK-NEXT: handled an unmapped object
// CHECK-NEXT: handled a signal
// CHECK:      ERROR: Backstop: heap-use-after-free
// CHECK:      KILLED BY SIGABRT
//
// NONE-NOT: Backstop
// NONE:     KILLED BY SIGSEGV
//
// CONTROL: survived

#include "Inputs/probe.h"

#include <setjmp.h>

static sigjmp_buf Recovery;
static void *volatile Expected;

static void onSignal(int Signal) { siglongjmp(Recovery, Signal); }

static void onFault(int Signal, siginfo_t *Info, void *Context) {
  REQUIRE(Context && (!Expected || Info->si_addr == Expected));
  onSignal(Signal);
}

#define EXPECT_HANDLED(What, Statement)                                        \
  do {                                                                         \
    if (!sigsetjmp(Recovery, 1)) {                                             \
      Statement;                                                               \
      REQUIRE(!"no fault");                                                    \
    }                                                                          \
    say("handled " What);                                                      \
  } while (0)

static int recurse(volatile char *Outer) {
  volatile char Frame[512] = {*Outer};
  return Frame[0] ? 0 : recurse(Frame) + Frame[1];
}

static void *overflowStack(void *Unused) {
  // Small enough to be an aliased object.
  stack_t Stack = {malloc(16000), 0, 16000};
  REQUIRE(sigaltstack(&Stack, NULL) == 0);
  EXPECT_HANDLED("a stack overflow", recurse(&(char){0}));
  return Unused;
}

static void install(const char *How) {
  struct sigaction Action = {.sa_sigaction = onFault}, Seen;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  if (is(How, "signal")) {
    REQUIRE(signal(SIGSEGV, onSignal) == SIG_DFL);
    REQUIRE(signal(SIGSEGV, onSignal) == onSignal);
  } else if (!is(How, "none")) {
    REQUIRE(!sigaction(SIGSEGV, &Action, &Seen) && Seen.sa_handler == SIG_DFL);
    REQUIRE(!sigaction(SIGSEGV, NULL, &Seen) && Seen.sa_sigaction == onFault);
  }
  if (is(How, "stack")) {
    joinThread(startThread(overflowStack, NULL));
    stack_t Stack = {malloc(16000), 0, 16000};
    REQUIRE(sigaltstack(&Stack, NULL) == 0);
  }
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  install(Argv[1]);
  EXPECT_HANDLED("a null pointer", peek(Expected));

  Expected = valloc(PAGE);
  REQUIRE(mprotect(Expected, PAGE, PROT_NONE) == 0);
  EXPECT_HANDLED("a protected object", peek(Expected));
  Expected = (char *)valloc(2 * MIB) + MIB;
  REQUIRE(munmap(Expected, PAGE) == 0);
  EXPECT_HANDLED("an unmapped object", peek(Expected));
  Expected = NULL;
  EXPECT_HANDLED("a signal", raise(SIGSEGV));

  char *Stale = malloc(24);
  free(Stale);
  peek(Stale);
  say("survived");
}
