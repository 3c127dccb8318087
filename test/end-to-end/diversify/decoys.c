// Both words lie in the caller, differ from call to call, and come in either order.
// The decoy is reported.
//
// RUN: %clang_diversify -O2 %decoy %seed=1 %s -o %t && %t | FileCheck %s
// CHECK: {{[3-9]|1[0-3]}} of 16 have the real address above
// RUN: not --crash %t go 2>&1 | FileCheck %s --check-prefix=REPORT
// REPORT: ERROR: Backstop: tripwire on address
// REPORT: #0 {{.*}} in main
// REPORT: SUMMARY: Backstop: tripwire
// RUN: %clang_diversify %seed=1 -O0 %decoy -fsanitize-trap=diversify %s -o %t
// RUN: sh -c '%t go; echo status $?' 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP-NOT: ERROR
// TRAP: status 132

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

volatile uintptr_t *ownSlot(void) __asm__("llvm.addressofreturnaddress.p0");
int main(int, char **);

static int Above, ShouldGo;
static uintptr_t Last;

static void examine(volatile uintptr_t *Real) {
  // The upper word is where a return address always is.
  int IsAbove = (uintptr_t)Real % 16 == 8;
  uintptr_t Decoy = Real[IsAbove ? -1 : 1];
  if (Decoy == *Real || Decoy == Last || Decoy - (uintptr_t)main > 4096)
    exit(1);
  Last = Decoy;
  Above += IsAbove;
  if (ShouldGo)
    *Real = Decoy;
}

#define CALLEE(N)                                                              \
  __attribute__((noinline, disable_tail_calls)) static void callee##N(void) {  \
    examine(ownSlot());                                                        \
  }
#define CALL(N) callee##N();
#define FOUR(Each, N) Each(N##0) Each(N##1) Each(N##2) Each(N##3)
#define ALL(Each) FOUR(Each, 1) FOUR(Each, 2) FOUR(Each, 3) FOUR(Each, 4)

ALL(CALLEE)

int main(int Argc, char **Argv) {
  (void)Argv;
  ShouldGo = Argc > 1;
  ALL(CALL)
  printf("%d of 16 have the real address above\n", Above);
}
