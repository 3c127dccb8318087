// With -fstack-clash-protection, the prologue of a frame of whole pages ends in
// a loop. One of these sizes gives such a frame, whatever else it holds.
//
// RUN: %clang_splitstack -O2 -fstack-clash-protection %s -o %t && %t
// RUN: %clang_splitstack -O2 -fstack-clash-protection -fno-omit-frame-pointer %isolate %s -o %t && %t

__attribute__((noinline)) static int mark(volatile char *Bytes) {
  return Bytes[0] = 1;
}

#define SIZES(X)                                                               \
  X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13)

#define DEFINE(N)                                                              \
  __attribute__((noinline)) static int withFrame##N(void) {                    \
    char Bytes[16 * 4096 - 8 * (N)];                                           \
    return mark(Bytes) + mark(Bytes + sizeof(Bytes) - 1);                      \
  }
SIZES(DEFINE)

#define CALL(N) Sum += withFrame##N();

int main(void) {
  int Sum = 0;
  SIZES(CALL)
  return Sum != 28;
}
