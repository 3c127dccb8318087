// Recovery keeps return values, and arguments at a tail call, although the
// report runs code that uses the same registers.

// RUN: %clang_plain -O2 %s -o %t && %run %t | FileCheck %s --check-prefix=CONTROL
// CONTROL: HIJACKED

// DEFINE: %{check} = -fsanitize-recover=shadowstack %s -o %t && \
// DEFINE:   %run BACKSTOP_OPTIONS=symbolize=0 %t | FileCheck %s
// RUN: %clang_shadowstack -O0 %{check}
// RUN: %clang_shadowstack -O2 %{check}
// RUN: %if cpu-avx %{ %clang_shadowstack -O2 -mavx %{check} %}

// RUN: %run BACKSTOP_OPTIONS=halt_on_error=1 %t | FileCheck %s --check-prefix=HALT
// HALT: ==ABORTING
// HALT-NEXT: KILLED BY SIGABRT

#include "hijack.h"

#include <stdio.h>

#ifdef __AVX__
typedef double Vector __attribute__((vector_size(32)));
#else
typedef double Vector __attribute__((vector_size(16)));
#endif
enum { LastLane = sizeof(Vector) / sizeof(double) - 1 };

struct Pair {
  long First, Second;
};

static volatile long One = 1;

void __sanitizer_on_print(const char *Text) {
  char Buffer[64];
  snprintf(Buffer, sizeof(Buffer), "%f %Lf %s", 0.5 * One, 0.25L * One, Text);
#ifdef __AVX__
  __builtin_ia32_vzeroall();
#endif
}

#define VICTIM __attribute__((noinline))

VICTIM struct Pair integers(void) {
  OVERWRITE_RETURN_ADDRESS();
  return (struct Pair){11 * One, 22 * One};
}

VICTIM long double extended(void) {
  OVERWRITE_RETURN_ADDRESS();
  return 1.25L * One;
}

VICTIM Vector vector(void) {
  OVERWRITE_RETURN_ADDRESS();
  Vector Lanes = {2.5};
  Lanes[LastLane] = 3.5;
  return Lanes * (double)One;
}

VICTIM int show(long A, long B, long C, long D, long E, long F, double G) {
  return printf("arguments %ld %ld %ld %ld %ld %ld %.1f\n", A, B, C, D, E, F,
                G);
}

VICTIM int tailCall(long A, long B, long C, long D, long E, long F, double G) {
  OVERWRITE_RETURN_ADDRESS();
  __attribute__((musttail)) return show(F, E, D, C, B, A, G * 2);
}

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  // CHECK: ==CONTINUING
  // CHECK-NEXT: integers 11 22
  struct Pair Pair = integers();
  printf("integers %ld %ld\n", Pair.First, Pair.Second);

  // CHECK: ==CONTINUING
  // CHECK-NEXT: extended 1.25
  printf("extended %.2Lf\n", extended());

  // CHECK: ==CONTINUING
  // CHECK-NEXT: vector 2.5 3.5
  Vector Lanes = vector();
  printf("vector %.1f %.1f\n", Lanes[0], Lanes[LastLane]);

  // CHECK: ==CONTINUING
  // CHECK-NEXT: arguments 6 5 4 3 2 1 7.0
  tailCall(One, 2, 3, 4, 5, 6, 3.5);
  // CHECK-NEXT: EXITED WITH 0
  return 0;
}
