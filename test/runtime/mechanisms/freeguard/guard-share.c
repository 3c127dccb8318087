// The share of guards among the pages of small objects, and what they cost in
// mappings. The arguments are the size of the objects, and the least and the
// greatest share in percent.
//
// RUN: %compile
// RUN: %run %t 200 0 0.1 | FileCheck %s
// RUN: %fg %t 200 7.7 12.3 | FileCheck %s %if guard-markers %{ --check-prefixes=CHECK,MARKERS %}
// RUN: %fg prlimit --as=67108864 %t 200 7.7 12.3 | FileCheck %s
// RUN: %fg %t 3000 7.7 12.3 | FileCheck %s
// RUN: %fg:freeguard_guard_percent=0 %t 200 0 0.3 | FileCheck %s
// RUN: %fg:freeguard_guard_percent=50 %t 200 48 51 | FileCheck %s
// RUN: %fg:heap_guard_markers=0 %t 200 7.7 12.3 | FileCheck %s --check-prefixes=CHECK,MPROTECT
//
// CHECK-NOT: WARNING
// MARKERS:   mappings per guard: 0
// MPROTECT:  mappings per guard: 2
// CHECK:     EXITED WITH 0

#include "Inputs/probe.h"

static uintptr_t Starts[1 << 18];

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4);
  const size_t Size = strtoul(Argv[1], NULL, 0), Count = 32 * MIB / Size;
  REQUIRE(Count <= sizeof(Starts) / sizeof(*Starts));
  const size_t MappingsBefore = countMappings();
  for (size_t I = 0; I < Count; ++I)
    Starts[I] = (uintptr_t)create(Size, 1).Start;
  const size_t Mappings = countMappings() - MappingsBefore;
  qsort(Starts, Count, sizeof(*Starts), compareAddresses);

  size_t Pages = 0, Guards = 0;
  uintptr_t Next = 0;
  for (size_t I = 0; I < Count; ++I) {
    if (Next < pageOf(Starts[I]))
      Next = pageOf(Starts[I]);
    for (; Next < Starts[I] + Size; Next += PAGE, ++Pages)
      Guards += !isReadable(Next + PAGE);
  }
  requireRate(Guards, Pages + Guards, Argv[2], Argv[3]);
  if (Guards)
    printf("mappings per guard: %zu\n", (Mappings + Guards / 2) / Guards);
}
