// realloc gives a mapping to an object of 64 KiB, but not to so many that they
// use up the mappings or the guards. The arguments are the number of objects,
// and their sizes before and after.
//
// RUN: %compile
// DEFINE: %{ok} = FileCheck %s --implicit-check-not=WARNING
// RUN: %fg %t 1100 100 66000 | %{ok}
// RUN: %fg %t 1100 1100000 66000 | %{ok}
// RUN: %fg:heap_guard_markers=0 %t 9000 100 66000 | %{ok}
// CHECK:      the first is large
// CHECK-NEXT: the last is small
// CHECK-NEXT: afterwards one is large
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

enum { MaxCount = 9000 };

static char *Objects[MaxCount];
static size_t Before, After;

static char *createResized(void) {
  char *Start = malloc(Before);
  REQUIRE(Start);
  *Start = 1;
  char *Resized = realloc(Start, After);
  REQUIRE(Resized && *Resized == 1);
  return Resized;
}

static void freeAndTell(const char *Name, char *Start) {
  const uintptr_t Stale = (uintptr_t)Start;
  free(Start);
  printf("%s is %s\n", Name, isReadable(Stale) ? "small" : "large");
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4);
  const size_t Count = strtoul(Argv[1], NULL, 0);
  REQUIRE(Count > 1 && Count <= MaxCount);
  Before = strtoul(Argv[2], NULL, 0);
  After = strtoul(Argv[3], NULL, 0);
  for (size_t I = 0; I < Count; ++I)
    Objects[I] = createResized();

  freeAndTell("the first", Objects[0]);
  freeAndTell("the last", Objects[Count - 1]);
  for (size_t I = 1; I < Count - 1; ++I)
    free(Objects[I]);
  freeAndTell("afterwards one", createResized());
}
