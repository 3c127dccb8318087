// Repeated violations are all repaired and all reach the handler, but few are
// printed.

// RUN: %clang_shadowstack -O2 -fsanitize-recover=shadowstack %s -o %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING
// RUN: %run BACKSTOP_OPTIONS=symbolize=0 %t | %{check} --check-prefixes=ONCE,CHECK
// RUN: %run BACKSTOP_OPTIONS=symbolize=0:suppress_equal_pcs=0:max_reports=3 %t \
// RUN:   | %{check} --check-prefixes=LIMIT,CHECK
// ONCE-COUNT-2: ERROR: Backstop
// LIMIT-COUNT-3: ERROR: Backstop
// LIMIT: WARNING: Backstop: further recovered violations are not reported (max_reports=3)
// CHECK: 2000 violations
// CHECK-NEXT: EXITED WITH 0

#include "hijack.h"

#include <backstop/backstop.h>
#include <stdio.h>

static volatile int Count;

static int count(const struct backstop_violation *Violation) {
  Count += Violation->recoverable;
  return BACKSTOP_PRINT_REPORT;
}

__attribute__((noinline)) static void another(void) {
  OVERWRITE_RETURN_ADDRESS();
}

int main(void) {
  __backstop_set_violation_handler(count);
  for (int I = 0; I < 1000; ++I) {
    hijack();
    another();
  }
  printf("%d violations\n", Count);
  return 0;
}
