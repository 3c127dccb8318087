// A new object never shows an old one's data, even when it gets the pages of a
// large object. The old addresses fault all the same.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s -DRESULT=clean
// RUN: %fg:freeguard_sweep=1 %t | FileCheck %s -DRESULT=clean
// RUN: %run %t | FileCheck %s -DRESULT=dirty
// CHECK:      small: [[RESULT]]
// CHECK-NEXT: medium: [[RESULT]]
// CHECK-NEXT: large: [[RESULT]]
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

static void cycle(const char *Name, size_t Least, size_t Spread, int Rounds,
                  int Faults) {
  uint64_t State = 1;
  int IsClean = 1;
  for (int I = 0; I < Rounds; ++I) {
    const size_t Size = Least + nextRandom(&State) % Spread;
    unsigned char *Start = malloc(Size);
    REQUIRE(Start);
    IsClean &= isFilled(Start, Size, 0);
    // Some objects have a stretch that was never touched.
    const size_t Used = I % 3 ? Size : nextRandom(&State) % Size;
    memset(Start, 's', Used);
    Start[Size - 1] = 's';
    const uintptr_t Stale = (uintptr_t)Start;
    free(Start);
    IsClean &= !Faults || !isReadable(Stale + Size / 2);
  }
  printf("%s: %s\n", Name, IsClean ? "clean" : "dirty");
}

int main(void) {
  cycle("small", 1, 300, 20000, 0);
  cycle("medium", 300, 60 * KIB, 2000, 0);
  cycle("large", 128 * KIB, 200 * KIB, 600, 1);
}
