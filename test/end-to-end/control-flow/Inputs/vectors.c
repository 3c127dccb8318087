// Eight vector arguments and a vector result, of the width that BYTES names.

#include "attack.h"

#ifndef BYTES
#define BYTES 16
#endif

typedef int Vector __attribute__((vector_size(BYTES)));
enum { Lanes = BYTES / sizeof(int) };

static volatile Vector Cell;
static volatile Vector *volatile Anywhere = &Cell;

SUBJECT Vector leaf(Vector A, Vector B, Vector C, Vector D, Vector E, Vector F,
                    Vector G, Vector H) {
  ATTACK();
  return *Anywhere = A + 2 * B + 3 * C + 4 * D + 5 * E + 6 * F + 7 * G + 8 * H;
}

static __typeof__(leaf) *volatile Opaque = leaf;

// Spills a vector, which over-aligns the frame, and ends in a tail call.
SUBJECT Vector caller(Vector X) {
  Vector Sum = Opaque(X, X, X, X, X, X, X, X);
  ATTACK_FROM_CALLEE();
  return Opaque(Sum, X, X, X, X, X, X, X);
}

// Under AVX-512 this is a single store with eight addresses.
SUBJECT void scatter(long *restrict Base, const long *restrict Indices,
                     long Value) {
#ifdef __AVX512F__
#pragma clang loop vectorize(enable) unroll(disable)
#endif
  for (int I = 0; I < 8; ++I)
    Base[Indices[I]] = Value;
}

SUBJECT void scatters(void) {
  static long Array[8], Indices[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  if (IS_ARMED())
    Indices[7] = ((long)ownSlot() - (long)Array) / (long)sizeof(long);
  scatter(Array, Indices, (long)hijacked);
  Victim = NULL; // Not a tail call.
}

int main(void) {
  Vector X;
  for (int I = 0; I < Lanes; ++I)
    X[I] = I + 1;
  Vector Result = caller(X);
  for (int I = 0; I < Lanes; ++I)
    REQUIRE(Result[I] == 71 * X[I]);
  scatters();
  printf("%d lanes intact\n", Lanes);
  return 0;
}
