// Under each calling convention, with every argument and result register in
// use, the added code disturbs none of them.
//
// Plain Clang's code for preserve_all with floating-point arguments already
// fails the machine verifier.
// DEFINE: %{program} = %s -mllvm -verify-machineinstrs=false
// RUN: %compare %{program} -O0 | FileCheck %s
// RUN: %compare %{program} -O2 --recover | FileCheck %s
// RUN: %compare %{program} -O2 -fPIC | FileCheck %s

#include "Inputs/attack.h"

// More of each kind than any convention passes in registers.
#define EACH(Do)                                                               \
  Do(1) Do(2) Do(3) Do(4) Do(5) Do(6) Do(7) Do(8) Do(9) Do(10) Do(11) Do(12)   \
      Do(13) Do(14) Do(15) Do(16) Do(17)
#define PARAMETER(N) , long Integer##N, double Real##N
#define ARGUMENT(N) , N, N
#define COUNT_INTACT(N) Intact += (Integer##N == (N)) + (Real##N == (N));

// As many as regcall returns in registers, and as swiftcall and System V do.
struct Eleven {
  long A, B, C, D, E, F, G, H, I, J, K;
};
struct Four {
  long A, B, C, D;
};
struct Two {
  long A, B;
};

static void doNothing(void) {}
static void (*volatile Opaque)(void) = doNothing;

// A leaf, a function that calls, and a test of both. The attack points of the
// two are apart because their names are.
#define TEST(Name, Convention, Result, ...)                                    \
  SUBJECT Convention Result Name##Leaf(int *Out EACH(PARAMETER)) {             \
    int Intact = 0;                                                            \
    EACH(COUNT_INTACT)                                                         \
    *Out = Intact;                                                             \
    ATTACK();                                                                  \
    return (Result){__VA_ARGS__};                                              \
  }                                                                            \
  SUBJECT Convention Result Name##Caller(int *Out EACH(PARAMETER)) {           \
    int Intact = 0;                                                            \
    Opaque();                                                                  \
    EACH(COUNT_INTACT)                                                         \
    *Out = Intact;                                                             \
    ATTACK_FROM_CALLEE();                                                      \
    return (Result){__VA_ARGS__};                                              \
  }                                                                            \
  static void Name(void) {                                                     \
    __typeof__(Name##Leaf) *volatile Both[] = {Name##Leaf, Name##Caller};      \
    for (int I = 0; I < 2; ++I) {                                              \
      int Intact;                                                              \
      Result Found = Both[I](&Intact EACH(ARGUMENT));                          \
      Result Expected = {__VA_ARGS__};                                         \
      REQUIRE(memcmp(&Found, &Expected, sizeof(Found)) == 0);                  \
      printf(#Name ": %d intact\n", Intact);                                   \
    }                                                                          \
  }

TEST(systemV, __attribute__((sysv_abi)), struct Two, 1, 2)
TEST(microsoft, __attribute__((ms_abi)), long, 1)
TEST(preserveMost, __attribute__((preserve_most)), struct Two, 1, 2)
TEST(preserveAll, __attribute__((preserve_all)), struct Two, 1, 2)
TEST(preserveNone, __attribute__((preserve_none)), struct Two, 1, 2)
TEST(swift, __attribute__((swiftcall)), struct Four, 1, 2, 3, 4)
TEST(regcall, __attribute__((regcall)), struct Eleven, 1, 2, 3, 4, 5, 6, 7, 8,
     9, 10, 11)

SUBJECT _Complex long double onX87Stack(long double X) {
  ATTACK_FROM_CALLEE();
  return __builtin_complex(X, 2 * X);
}

// An interpreter's handlers, which pass twelve registers on by tail calls.
#define TWELVE(Type)                                                           \
  Type A, Type B, Type C, Type D, Type E, Type F, Type G, Type H, Type I,      \
      Type J, Type K, Type L
__attribute__((preserve_none)) static long rotate(TWELVE(long));

SUBJECT __attribute__((preserve_none)) static long again(TWELVE(long)) {
  ATTACK_FROM_CALLEE();
  __attribute__((musttail)) return rotate(A, B, C, D, E, F, G, H, I, J, K, L);
}

SUBJECT __attribute__((preserve_none)) static long rotate(TWELVE(long)) {
  if (A == 12)
    return B == 1 && C == 2 && D == 3 && E == 4 && F == 5 && G == 6 && H == 7 &&
           I == 8 && J == 9 && K == 10 && L == 11;
  ATTACK();
  __attribute__((musttail)) return again(B, C, D, E, F, G, H, I, J, K, L, A);
}

int main(void) {
  systemV();
  microsoft();
  preserveMost();
  preserveAll();
  preserveNone();
  swift();
  regcall();
  // CHECK-COUNT-14: : 34 intact

  _Complex long double Pair = onX87Stack(1.5);
  printf("%Lg %Lg\n", __real__ Pair, __imag__ Pair);
  // CHECK-NEXT: 1.5 3
  printf("rotated %ld\n", rotate(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
  // CHECK-NEXT: rotated 1
  return 0;
}
