// A split entry's symbol has no size, so that tools prefer the function's own.
//
// RUN: %clang_splitstack -O2 -c %s -o %t.o && llvm-nm -nS %t.o | FileCheck %s

// CHECK-DAG: {{^0+}} {{0+}} T first.split
// CHECK-DAG: {{^0+}} {{0+}} T second.split
int first(int X) { return X + 1; }
int second(int) __attribute__((alias("first")));
