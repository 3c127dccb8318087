// A tail call hands its return address on, so it is checked first. The check
// keeps the arguments, the target and the condition, and the call stays a jump.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 | FileCheck %s
// RUN: %compare %s -O2 -fPIC -fno-plt | FileCheck %s
// RUN: %compare %s -Os | FileCheck %s
//
// That build does have a conditional tail call to deal with.
// RUN: llvm-objdump --disassemble-symbols=conditional %t/plain/program \
// RUN:   | FileCheck %s --check-prefix=PREMISE
// PREMISE: {{j(e|ne|l|le|g|ge) .*<(twice|negate)>}}

#include "Inputs/attack.h"

static long Cell;
static long *volatile Anywhere = &Cell;

SUBJECT long twice(long X) { return *Anywhere = 2 * X; }
SUBJECT long negate(long X) { return *Anywhere = -X; }

static long (*volatile Table[])(long) = {twice, negate};

SUBJECT long direct(long X) {
  ATTACK();
  return twice(X + 1);
}

SUBJECT long afterCall(long X) {
  ATTACK_FROM_CALLEE();
  return twice(Table[1](X));
}

SUBJECT long throughMemory(long (**Targets)(long), long Index) {
  ATTACK();
  return Targets[Index](Index);
}

SUBJECT long conditional(long X) {
  ATTACK();
  if (X > 10)
    return twice(X);
  return negate(X);
}

SUBJECT long intoLibrary(const char *Text) {
  ATTACK();
  return strtol(Text, NULL, 10);
}

SUBJECT long digits(long A, long B, long C, long D, long E, long F, long G,
                    long H) {
  return A + 10 * (B + 10 * (C + 10 * (D + 10 * (E + 10 * (F + 10 * G))))) - H;
}

// The outgoing arguments replace the incoming ones, next to the return address.
SUBJECT long onStack(long A, long B, long C, long D, long E, long F, long G,
                     long H) {
  ATTACK();
  __attribute__((musttail)) return digits(B, C, D, E, F, G, H, A);
}

SUBJECT long sixAndDouble(long A, long B, long C, long D, long E, long F, ...) {
  __builtin_va_list List;
  __builtin_va_start(List, F);
  long G = (long)__builtin_va_arg(List, double);
  __builtin_va_end(List);
  return digits(A, B, C, D, E, F, G, 0);
}

static __typeof__(sixAndDouble) *volatile Variadic = sixAndDouble;

// Six arguments, the count of vector ones in %al, the static chain in %r10 and
// the target in %r11: no scratch register is left.
SUBJECT long everyRegister(long A, long B, long C, long D, long E, long F) {
  ATTACK();
  return __builtin_call_with_static_chain(Variadic(F, E, D, C, B, A, 7.0),
                                          &Cell);
}

SUBJECT long isOdd(long N);

SUBJECT long isEven(long N) {
  if ((*Anywhere = N) == 0)
    return 1;
  ATTACK();
  __attribute__((musttail)) return isOdd(N - 1);
}

static long (*volatile Even)(long) = isEven;

long isOdd(long N) {
  if ((*Anywhere = N) == 0)
    return 0;
  ATTACK_FROM_CALLEE();
  __attribute__((musttail)) return Even(N - 1);
}

int main(void) {
  long (*Targets[])(long) = {twice, negate};
  printf("%ld %ld %ld\n", direct(1), afterCall(3), throughMemory(Targets, 1));
  // CHECK: 4 -6 -1
  printf("%ld %ld %ld\n", conditional(11), conditional(10), intoLibrary("12"));
  // CHECK-NEXT: 22 -10 12
  printf("%ld\n", onStack(0, 1, 2, 3, 4, 5, 6, 7));
  // CHECK-NEXT: 7654321
  printf("%ld\n", everyRegister(6, 5, 4, 3, 2, 1));
  // CHECK-NEXT: 7654321
  printf("%ld\n", isEven(2000000));
  // CHECK-NEXT: 1
  return 0;
}
