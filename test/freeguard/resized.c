// realloc gives a mapping to an object of 64 KiB, but not to so many that they
// use up the mappings or the guards. The arguments are each object's sizes.
//
// RUN: %compile
// DEFINE: %{ok} = FileCheck %s --implicit-check-not=WARNING
// RUN: %fg %t 100 66000 130000 | %{ok}
// RUN: %fg %t 1100000 130000 | %{ok}
// RUN: %fg:heap_guard_markers=0 %t 100 66000 130000 | %{ok}
// RUN: %fg:heap_guard_markers=0 %t 1100000 130000 | %{ok}
// CHECK:      the first is large
// CHECK-NEXT: the last is small
// CHECK-NEXT: afterwards one is large
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

enum { Count = 9000 };

static char *Objects[Count];

static char *createResized(char **Sizes) {
  char *Start = malloc(strtoul(*Sizes, NULL, 0));
  REQUIRE(Start);
  *Start = 1;
  while (*++Sizes) {
    Start = realloc(Start, strtoul(*Sizes, NULL, 0));
    REQUIRE(Start && *Start == 1);
  }
  return Start;
}

static void freeAndTell(const char *Name, char *Start) {
  const uintptr_t Stale = (uintptr_t)Start;
  free(Start);
  printf("%s is %s\n", Name, isReadable(Stale) ? "small" : "large");
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc > 2);
  for (int I = 0; I < Count; ++I)
    Objects[I] = createResized(Argv + 1);
  fprintf(stderr, "%zu mappings\n", countMappings());
  REQUIRE(countMappings() < Count);

  freeAndTell("the first", Objects[0]);
  freeAndTell("the last", Objects[Count - 1]);
  for (int I = 1; I < Count - 1; ++I)
    free(Objects[I]);
  freeAndTell("afterwards one", createResized(Argv + 1));
}
