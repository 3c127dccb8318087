// Passes that run after the request is recorded, or after the checks are in
// place, leave no function with less protection than was asked for.
//
// RUN: %clang_plain -Oz -mllvm -enable-machine-outliner -S %s -o - | grep OUTLINED_FUNCTION
// RUN: %clang_shadowstack -Oz -mllvm -enable-machine-outliner -S %s -o - | not grep OUTLINED_FUNCTION
//
// RUN: %clang_plain -O2 -mllvm -enable-ipra %s -o %t && %t | FileCheck %s --check-prefix=CONTROL
// RUN: %clang_shadowstack -O2 -mllvm -enable-ipra %s -o %t && not --crash %t 2>&1 | FileCheck %s
//
// RUN: %clang_shadowstack -O2 --coverage -fno-sanitize-shadowstack-elide -fsanitize-trap=shadowstack \
// RUN:   -Rpass=shadowstack -Rpass-missed=shadowstack -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=CREATED
// RUN: not grep shadowstack_abort %t.s
//
// RUN: %clang_shadowstack -O2 -fsanitize-recover=shadowstack -mllvm -verify-cfiinstrs -c %s -o %t.o
//
// CONTROL: HIJACKED
// CHECK: ERROR: Backstop: return-address-mismatch
// CREATED: protected '__llvm_gcov_reset': its return address is saved to the shadow stack

#include "hijack.h"

#define FILL(Name, Last)                                                       \
  int Name(volatile int *Out) {                                                \
    Out[0] = 1, Out[1] = 2, Out[2] = 3, Out[3] = 4, Out[4] = 5;                \
    return Out[Last];                                                          \
  }
FILL(first, 1)
FILL(second, 2)
FILL(third, 3)

int main(void) {
  hijack();
  return 1;
}
