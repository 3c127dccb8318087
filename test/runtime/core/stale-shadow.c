// An unprotected frame's shadow slot holds what an earlier call left there.
// The trace must show the frame's real caller.

// RUN: %clang_shadowstack -O0 -g %s -o %t && %run %t | FileCheck %s
// RUN: %clang_shadowstack -O2 -g %s -o %t && %run %t | FileCheck %s

#include "hijack.h"

#include <backstop/backstop.h>

#define FRAME __attribute__((noinline, disable_tail_calls))

FRAME static void earlier(void) {
  pid_t (*volatile Callee)(void) = getpid;
  Callee();
}

FRAME BACKSTOP_NO_SHADOWSTACK static void unprotected(void) { hijack(); }

// CHECK: #0 {{.*}} in hijack
// CHECK-NEXT: #1 {{.*}} in unprotected
// CHECK-NEXT: #2 {{.*}} in main {{.*}}stale-shadow.c:[[#@LINE+5]]
// CHECK-NOT: more return address
// CHECK: KILLED BY SIGABRT
int main(void) {
  earlier();
  unprotected();
  return 0;
}
