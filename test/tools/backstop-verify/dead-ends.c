// The compiler knows of no path on from `fail`, and puts a trap behind the call.

// RUN: %clang_xom -O2 %s -o %t
// RUN: %verify %t | FileCheck %s
// CHECK: PASS: 0 faults, 0 unmet, 0 unproved

// Without the trap, the call runs into code that trusts a register that it
// changes. That `fail` happens never to return is no excuse.
// RUN: %altered %t reads ud2 | FileCheck %s --check-prefix=RETURNS
// RETURNS: fault: xom: reads: this read has no range check

#include <stdlib.h>

#define OPAQUE __attribute__((weak))

OPAQUE void fail(void) { exit(1); }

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
