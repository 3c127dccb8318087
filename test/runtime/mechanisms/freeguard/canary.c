// A canary follows the last byte that was asked for, also after realloc. It
// starts with a byte that no string or small number has, and a later object in
// its slot does not show it.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s
// CHECK: EXITED WITH 0
// RUN: %run %t | FileCheck %s --check-prefix=CONTROL
// CONTROL: failed: hasCanary

#include "Inputs/probe.h"

static int hasCanary(const volatile unsigned char *Start, size_t Size) {
  return Start[Size] >= 0x80 && Start[Size] < 0xf8;
}

int main(void) {
  uint64_t State = 1;
  // Nothing here writes to an object, so all else must stay zero.
  for (int I = 0; I < 20000; ++I) {
    size_t Size = 1 + nextRandom(&State) % (I % 16 ? 300 : 20000);
    unsigned char *Start = malloc(Size);
    REQUIRE(Start);
    REQUIRE(hasCanary(Start, Size));
    REQUIRE(isFilled(Start, Size, 0));
    Size = 1 + Size / 2 + nextRandom(&State) % (Size + 1);
    unsigned char *Resized = realloc(Start, Size);
    REQUIRE(Resized);
    REQUIRE(hasCanary(Resized, Size));
    REQUIRE(isFilled(Resized, Size, 0));
    free(Resized);
  }
}
