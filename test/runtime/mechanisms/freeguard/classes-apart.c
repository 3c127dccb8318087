// No 32-bit offset leads from an object into one of another size class.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s -DRESULT=apart
// RUN: %run %t | FileCheck %s -DRESULT=close
// CHECK:      [[RESULT]]
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

enum { Sizes = 13, Count = 300 };

// Each size has a class of its own.
static size_t sizeOf(int Index) { return ((size_t)16 << Index) - 12; }

static uintptr_t Lowest[Sizes], Highest[Sizes];

static void *allocateAll(void *Unused) {
  for (int Round = 0; Round < Count; ++Round) {
    for (int I = 0; I < Sizes; ++I) {
      const uintptr_t New = (uintptr_t)malloc(sizeOf(I));
      REQUIRE(New);
      Lowest[I] = Lowest[I] && Lowest[I] < New ? Lowest[I] : New;
      Highest[I] = Highest[I] > New ? Highest[I] : New;
    }
  }
  return Unused;
}

int main(void) {
  allocateAll(NULL);
  joinThread(startThread(allocateAll, NULL));
  const uintptr_t Reach = (uintptr_t)1 << 32;
  int AreApart = 1;
  for (int I = 0; I < Sizes; ++I)
    for (int J = 0; J < I; ++J)
      AreApart &=
          Highest[I] + Reach <= Lowest[J] || Highest[J] + Reach <= Lowest[I];
  say(AreApart ? "apart" : "close");
}
