// The traditional shadow stack marks the entries of functions that can pivot.
// The mark must leave an encrypted address whole, and no such address may pass
// for a marked one.

// DEFINE: %{build} = %clang_diversify %seed=1 %xor -fsanitize=shadowstack %traditional
// RUN: %{build} -O0 %s -o %t && %t | FileCheck %s
// RUN: %{build} -O2 %s -o %t && %t | FileCheck %s
// RUN: %{build} -O2 -fsanitize-shadowstack-epilogue=overwrite %s -o %t
// RUN: %t | FileCheck %s

// CHECK:      variable 7
// CHECK-NEXT: aligned 7
// CHECK-NEXT: abandoned 7

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static void store(volatile int *Place) { *Place = 7; }
static void (*volatile Store)(volatile int *) = store;
static volatile int Length = 4;

NOINLINE static int variable(void) {
  volatile int Local[Length];
  Store(Local);
  return Local[0];
}

NOINLINE static int aligned(void) {
  _Alignas(128) volatile int Local;
  Store(&Local);
  return Local;
}

static jmp_buf Back;

NOINLINE static void leave(void) {
  if (Length)
    longjmp(Back, 1);
}

// It leaves the entry of a function that cannot pivot on top, with no call
// coming back to drop it.
__attribute__((disable_sanitizer_instrumentation)) static void
handle(int Signal) {
  (void)Signal;
  // NOLINTBEGIN(bugprone-signal-handler): the signal is synchronous.
  if (!setjmp(Back))
    leave();
  // NOLINTEND(bugprone-signal-handler)
}

NOINLINE static int abandoned(void) {
  volatile int Local[Length];
  Store(Local);
  __builtin_debugtrap();
  return Local[0];
}

int main(void) {
  printf("variable %d\n", variable());
  printf("aligned %d\n", aligned());
  signal(SIGTRAP, handle);
  printf("abandoned %d\n", abandoned());
}
