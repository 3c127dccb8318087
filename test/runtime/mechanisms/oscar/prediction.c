// In shared mode a survivor keeps the freed objects on its page accessible.
// Predicting lifetimes puts survivors together, by site or by size.
//
// RUN: %compile
// DEFINE: %{predict} = %oscar:oscar_mode=shared:oscar_predict
// RUN: %{predict}=none %t 32 64 40 100 | FileCheck %s
// RUN: %{predict}=size %t 32 64 0 5 | FileCheck %s
// RUN: %{predict}=size %t 32 32 40 100 | FileCheck %s
// RUN: %{predict}=site %t 32 32 0 5 | FileCheck %s
// CHECK: EXITED WITH 0

#include "Inputs/probe.h"

enum { Count = 60000 };

static void *Freed[Count];

// The arguments are the two sizes, and the range for the percentage of freed
// objects that are still accessible.
int main(int Argc, char **Argv) {
  REQUIRE(Argc == 5);
  size_t Brief = strtoul(Argv[1], NULL, 0), Lasting = strtoul(Argv[2], NULL, 0);
  uint64_t Seed = 0;
  for (int I = 0; I < Count; ++I) {
    free(Freed[I] = malloc(Brief));
    if (nextRandom(&Seed) % 5 == 0)
      REQUIRE(malloc(Lasting));
  }
  malloc_trim(0);
  size_t Accessible = 0;
  for (int I = 0; I < Count; ++I)
    Accessible += !faults(Freed[I]);
  requireRate(Accessible, Count, Argv[3], Argv[4]);
}
