// The nongnu libunwind would crash in this call, so xor refuses it.
//
// RUN: not %clang_diversify %seed=1 %xor -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %clang_diversify %seed=1 %decoy -c %s -o %t.o
// CHECK: error: {{.*}}'redirect'{{.*}} sets a frame's pc through the nongnu libunwind{{.*}}=decoy

// NOLINTNEXTLINE(readability-identifier-naming)
int _ULx86_64_set_reg(void *Cursor, int Register, unsigned long Value);

enum { Rax = 0, Pc = 16 };

int redirect(void *Cursor, unsigned long Target) {
  return _ULx86_64_set_reg(Cursor, Pc, Target);
}

int setResult(void *Cursor) { return _ULx86_64_set_reg(Cursor, Rax, 1); }
