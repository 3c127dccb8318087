// How often the next address can be foretold. The last two arguments are the
// least and the greatest rate, in percent.
//
// RUN: %compile
// DEFINE: %{ok} = FileCheck %s
// CHECK: EXITED WITH 0
//
// A new object follows the previous one if it is drawn from the same lane.
// RUN: %run %t adjacent 99 100 | %{ok}
// RUN: %fg:freeguard_lanes=1 %t adjacent 99 100 | %{ok}
// RUN: %fg %t adjacent 20 28 | %{ok}
// RUN: %fg:freeguard_lanes=64 %t adjacent 0.5 3 | %{ok}
//
// A freed object comes straight back if the same lane is drawn twice, and no
// bump is forced.
// RUN: %run %t reused 100 100 | %{ok}
// RUN: %fg:freeguard_lanes=1:freeguard_bump_weight=0 %t reused 100 100 | %{ok}
// RUN: %fg:freeguard_lanes=1 %t reused 96 97.7 | %{ok}
// RUN: %fg:freeguard_lanes=1:freeguard_bump_weight=2 %t reused 47 53 | %{ok}
// RUN: %fg %t reused 22 26.5 | %{ok}
// RUN: %fg:freeguard_lanes=16 %t reused 4.9 7.2 | %{ok}
//
// A free list gives out its oldest slot.
// RUN: %run %t oldest 0 0 | %{ok}
// RUN: %fg:freeguard_lanes=1:freeguard_bump_weight=0 %t oldest 100 100 | %{ok}

#include "Inputs/probe.h"

// With glibc's header or FreeGuard's canary, Size takes up Spacing.
enum { Trials = 20000, Size = 40, Spacing = 48 };

static uintptr_t allocate(void) { return (uintptr_t)create(Size, 0).Start; }

static int isAdjacent(void) {
  uintptr_t First = allocate();
  return allocate() == First + Spacing;
}

static int isReused(void) {
  uintptr_t Freed = allocate();
  free((void *)Freed);
  int Tries = 1;
  // This leaves the free lists empty for the next trial.
  while (allocate() != Freed)
    REQUIRE(++Tries < 10000);
  return Tries == 1;
}

static int isOldestFirst(void) {
  uintptr_t Older = allocate(), Newer = allocate();
  free((void *)Older);
  free((void *)Newer);
  uintptr_t First = allocate(), Second = allocate();
  return First == Older && Second == Newer;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4);
  int (*Trial)(void) = strcmp(Argv[1], "adjacent") == 0 ? isAdjacent
                       : strcmp(Argv[1], "reused") == 0 ? isReused
                                                        : isOldestFirst;
  size_t Count = 0;
  for (int I = 0; I < Trials; ++I)
    Count += Trial();
  requireRate(Count, Trials, Argv[2], Argv[3]);
}
