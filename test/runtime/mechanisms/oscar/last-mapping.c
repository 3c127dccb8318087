// A program that has used up vm.max_map_count can still free objects of every
// size. Large objects with holes between them then take no more mappings.
//
// REQUIRES: default-map-count
// RUN: %compile
// RUN: %oscar:heap_guard_markers=0 %t | FileCheck %s
// RUN: %if shared-markers %{ %oscar %t faults | FileCheck %s --implicit-check-not=Backstop %}
// RUN: %run %t faults | FileCheck %s --check-prefix=CONTROL
// CHECK:   EXITED WITH 0
// CONTROL: failed: {{.*}}faults(

#include "Inputs/probe.h"

enum { Count = 600, Pages = 70000 };

static void *Objects[Count];

int main(int Argc, char **Argv) {
  const int MustFault = Argc == 2 && is(Argv[1], "faults");
  for (int I = 0; I < Count; ++I)
    REQUIRE(Objects[I] = malloc(I < Count / 2 ? 200000 : Sizes[I % 5]));
  char *Own =
      mmap(NULL, Pages * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t At = 0; !mprotect(Own + At, PAGE, PROT_READ); At += 2 * PAGE)
    continue;
  for (int I = 1; I < Count; I += 2) {
    free(Objects[I]);
    REQUIRE(!MustFault || faults(Objects[I]));
  }
  REQUIRE(munmap(Own, Pages * PAGE) == 0);
  churn(0, 500);
  for (int I = 0; I < Count; I += 2)
    free(Objects[I]);
  malloc_trim(0);
  for (int I = 0; I < Count / 2; ++I)
    REQUIRE(!isMapped((uintptr_t)Objects[I]));
}
