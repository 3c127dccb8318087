// gdb's finish and next lead back over a crossing, in either direction.
//
// REQUIRES: gdb-python
// RUN: %clang_splitstack -g -O0 %s -o %t
// DEFINE: %{debug} = gdb -nx -batch -ex 'break callBack' -ex run
// RUN: %{debug} -ex finish -ex finish -ex finish -ex finish -ex 'backtrace 1' %t | FileCheck %s --check-prefixes=CHECK,FINISH
// RUN: %{debug} -ex next -ex next -ex next -ex 'backtrace 1' %t 2>&1 | FileCheck %s
// FINISH: Value returned is $1 = 41
// FINISH: Value returned is $2 = 42
// CHECK: #0 {{.*}}main (

#include <backstop/backstop.h>

static int callBack(void) { return 41; }

BACKSTOP_NO_SPLITSTACK static int other(int (*Next)(void)) {
  return Next() + 1;
}

int main(void) {
  // The frame has room for the crossing.
  volatile int Results[40];
  Results[0] = other(callBack);
  Results[1] = 42;
  Results[2] = Results[0] - Results[1];
  return Results[2];
}
