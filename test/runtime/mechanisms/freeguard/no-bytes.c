// Objects of no bytes are distinct and inaccessible, and are otherwise like any
// others.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s -DREADABLE=0
// RUN: %fg:freeguard_sweep=1 %t | FileCheck %s -DREADABLE=0
// RUN: %fg:freeguard_check_freed=1 %t | FileCheck %s -DREADABLE=0
// RUN: %run %t | FileCheck %s -DREADABLE=50000
// CHECK:      [[READABLE]] readable
// CHECK-NEXT: EXITED WITH 0
//
// RUN: %fg %t twice | FileCheck %s --check-prefix=TWICE
// TWICE: second free of the 0-byte object

#include "Inputs/probe.h"

#include <malloc.h>

enum { Count = 50000 };

static uintptr_t Starts[Count];

static void *releaseHalf(void *Unused) {
  for (int I = 0; I < Count / 2; ++I)
    free((void *)Starts[I]);
  return Unused;
}

int main(int Argc, char **Argv) {
  (void)Argv;
  int Readable = 0;
  for (int I = 0; I < Count; ++I) {
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI)
    void *New = I % 3 == 0   ? malloc(0)
                : I % 3 == 1 ? calloc(0, 8)
                             : memalign(64, 0);
    REQUIRE(New && (I % 3 < 2 || (uintptr_t)New % 64 == 0));
    Readable += isReadable(Starts[I] = (uintptr_t)New);
  }
  qsort(Starts, Count, sizeof(*Starts), compareAddresses);
  for (int I = 1; I < Count; ++I)
    REQUIRE(Starts[I - 1] != Starts[I]);
  printf("%d readable\n", Readable);

  joinThread(startThread(releaseHalf, NULL));
  if (Argc > 1)
    free((void *)Starts[0]);
  for (int I = Count / 2; I < Count; ++I) {
    char *Grown = realloc((void *)Starts[I], 1 + I % 50);
    REQUIRE(Grown);
    *Grown = 1;
    free(Grown);
  }
  malloc_trim(0);
  for (int I = 0; I < 4 * Count; ++I)
    free(memalign(16, 0));
}
