// Unwinding into unprotected code leaves entries behind. They do not pile up in
// a shadow of one page, and they excuse no later corruption.
//
// RUN: %clangxx_plain -O2 -c %S/Inputs/catcher.cpp -o %t.o
// RUN: %clangxx_plain -O2 %s %t.o -o %t.plain
// RUN: %clangxx_shadowstack %traditional -O2 %s %t.o -o %t.inline
// RUN: %clangxx_shadowstack %traditional -O0 %s %t.o -o %t.stubs
//
// DEFINE: %{run} = env BACKSTOP_OPTIONS=shadow_stack_kb=4:symbolize=0
// RUN: %{run} %t.inline loop && %{run} %t.stubs loop
//
// DEFINE: %{attack} = older-address
// DEFINE: %{kind} = return-address-mismatch
// DEFINE: %{check} = %t.plain %{attack} | FileCheck %s --check-prefix=CONTROL && \
// DEFINE:   %{run} not --crash %t.inline %{attack} 2>&1 | FileCheck %s -DKIND=%{kind} && \
// DEFINE:   %{run} not --crash %t.stubs %{attack} 2>&1 | FileCheck %s -DKIND=%{kind}
// RUN: %{check}
// REDEFINE: %{attack} = stale-address
// RUN: %{check}
// REDEFINE: %{attack} = pivot
// RUN: %{check}
// REDEFINE: %{attack} = pivot-then-call
// REDEFINE: %{kind} = stack-pivot
// RUN: %{check}
// CONTROL: HIJACKED
// CHECK: ERROR: Backstop: [[KIND]]

#include "../Inputs/exercise.h"

#define SUBJECT __attribute__((noinline, disable_tail_calls)) static

void jumpOut();
void callAndCatch(void (*Function)());

static void *volatile Remembered, *volatile Escaped;
static volatile int Levels, Trusted = 1;

SUBJECT void leave(void (*How)(), int Depth) {
  Remembered = __builtin_return_address(0);
  if (Depth)
    leave(How, Depth - 1);
  else
    How();
  if (!Trusted)
    hijacked();
}

static void throwOut() { throw 1; }
static void byJump() { leave(jumpOut, Levels); }
static void byThrow() { leave(throwOut, Levels); }

SUBJECT void loop() {
  for (int I = 0; I < 200000; ++I) {
    Levels = I * 7 % 23;
    callAndCatch(I % 100 ? byJump : byThrow);
  }
}

// Returns to where an abandoned frame would have, or else a live one.
SUBJECT void returnTo(void *Address) {
  Levels = 3;
  callAndCatch(byJump);
  *RETURN_SLOT() = Address ? Address : Remembered;
  Trusted = 0;
}

SUBJECT void returnToOlderAddress() {
  returnTo(__builtin_return_address(0));
  REQUIRE(Trusted);
}

static void *volatile *volatile Outer;
static volatile bool CallsAfterPivot;

SUBJECT void corruptFramePointer() {
  callAndCatch(byJump);
  *static_cast<void *volatile *volatile *>(__builtin_frame_address(0)) = Outer;
  Trusted = 0;
}

// Loads rsp from its frame pointer when it returns, and if asked, before a call.
SUBJECT void framed(void (*Callee)()) {
  volatile int Size = 16;
  if (!Outer)
    Outer = static_cast<void *volatile *>(__builtin_frame_address(0));
  Escaped = __builtin_alloca(Size);
  Callee();
  if (CallsAfterPivot) {
    __asm__ volatile("lea -32(%%rbp), %%rsp" ::: "memory");
    callAndCatch(byJump);
  }
}

SUBJECT void inner() {
  framed(corruptFramePointer);
  REQUIRE(Trusted);
}

int main(int, char **Argv) {
  CallsAfterPivot = is(Argv[1], "pivot-then-call");
  if (is(Argv[1], "loop"))
    loop();
  else if (is(Argv[1], "older-address"))
    returnToOlderAddress();
  else if (is(Argv[1], "stale-address"))
    returnTo(nullptr);
  else
    framed(inner);
  if (!Trusted)
    hijacked();
  return 0;
}
