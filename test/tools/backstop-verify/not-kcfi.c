// A read only counts as kcfi's if nothing of what it reads is kept.
//
// RUN: %clang_splitstack %isolate -O2 %s -o %t
// RUN: %altered %t adds 'jl' | FileCheck %s
// CHECK: fault: splitstack: adds: this read has no range check

int adds(int Sum, const int *After) {
  __asm__("addl %1, %0; jno 1f; ud2; 1:" : "+r"(Sum) : "m"(After[-1]));
  return Sum;
}

int main(void) { return 0; }
