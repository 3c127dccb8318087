// The compiler knows of no path on from `fail`. An object of version 1 has no
// trap behind the call, but the binary bears that out, although the function
// has a return and another caller expects it to be used.

// RUN: %clang_xom -O2 -S %s -o - | %to_version_1 > %t.s && %clang_xom %t.s -o %t
// RUN: %verify %t | FileCheck %s
// CHECK: PASS: 0 faults, 0 unmet, 0 unproved

// Once it can return, it runs into code that trusts a register that it changes.
// RUN: %altered %t quit 'callq' 59c3 | FileCheck %s --check-prefix=RETURNS
// RETURNS: fault: xom: reads: this read has no range check

// The trap makes that harmless.
// RUN: %clang_xom -O2 %s -o %t
// RUN: not %altered %t quit 'callq' 59c3 | FileCheck %s

#include <stdlib.h>

#define OPAQUE __attribute__((weak))

volatile int Failures;

OPAQUE void quit(void) { exit(1); }

OPAQUE void fail(void) {
  quit();
  ++Failures;
}

OPAQUE int expectsReturn(void) {
  fail();
  return Failures;
}

OPAQUE long reads(const volatile long *P, volatile long *Written) {
  *Written = 0;
  long Sum = P[0];
  if (Sum < 0) {
    fail();
    __builtin_unreachable();
  }
  return Sum + *Written;
}

int main(void) { return 0; }
