// gdb finds the frames on both sides of libc, and the variables in them.
//
// REQUIRES: gdb-python
// DEFINE: %{debug} = gdb -nx -batch -ex 'break stop' -ex run -ex backtrace \
// DEFINE:   -ex 'frame function outer' -ex 'print Numbers' -ex 'frame 0' -ex finish %t | FileCheck %s
// RUN: %clang_splitstack -g -O0 %s -o %t && %{debug}
// RUN: %clang_splitstack -g -O2 %s -o %t && %{debug}
// CHECK: #0 {{.*}}stop (
// CHECK-NEXT: #1 {{.*}} in compare (
// CHECK: in outer (
// CHECK-NEXT: in main (
// CHECK: $1 = {7, 5}
// CHECK: Value returned is $2 = 42

#include <stdlib.h>

static volatile int Answer = 42;

__attribute__((noinline)) int stop(void) { return Answer; }

static int compare(const void *A, const void *B) {
  return stop() * (*(const int *)A - *(const int *)B);
}

__attribute__((noinline)) int outer(int First) {
  int Numbers[] = {First, 5};
  qsort(Numbers, 2, sizeof(int), compare);
  return Numbers[0];
}

int main(int Argc, char **Argv) { return !Argv || outer(Argc + 6) != 5; }
