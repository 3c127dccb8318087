// Many live objects, and a long history with few survivors, fit in the default
// vm.max_map_count. Page tables and metadata go when the objects do.
//
// The arguments are the number of allocations, and how many there are for each
// survivor. docs/reference/oscar.md has the command for the full sizes.
//
// REQUIRES: shared-markers
// RUN: %compile
// RUN: %oscar %t 500000 1 | FileCheck %s
// RUN: %oscar %t 1000000 1000 | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "Inputs/probe.h"

static void show(const char *When) {
  dprintf(STDOUT_FILENO, "%s: %zu mappings, %zu KiB of page tables, %zu KiB\n",
          When, countMappings(), pageTableBytes() / KIB, memoryInUse() / KIB);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  size_t Count = strtoul(Argv[1], NULL, 0), Step = strtoul(Argv[2], NULL, 0);
  size_t Survivors = Count / Step;
  size_t **Kept = (size_t **)calloc(Survivors, sizeof(*Kept));
  void *First = malloc(32);
  free(First);
  for (size_t I = 0; I < Count; ++I) {
    size_t *New = malloc(32);
    REQUIRE(New);
    *New = I;
    if (I % Step)
      free(New);
    else
      Kept[I / Step] = New;
  }
  show("at the peak");
  REQUIRE(faults(First));
  // The default is 65530, however high this machine has set it.
  REQUIRE(countMappings() < 50000);
  // An entry for each live object, or at worst a table and some of a second.
  REQUIRE(pageTableBytes() < MIB + Survivors * (Step == 1 ? 10 : 8 * KIB));
  requireMemoryBelow(8 * MIB + Survivors * (Step == 1 ? 56 : KIB));

  for (size_t I = 0; I < Survivors; ++I) {
    REQUIRE(*Kept[I] == I * Step);
    free(Kept[I]);
  }
  free((void *)Kept);
  show("in the end");
  REQUIRE(countMappings() < 200 && pageTableBytes() < MIB);
}
