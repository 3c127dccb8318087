// How often the next address can be foretold. The last two arguments are the
// least and the greatest rate, in percent.
//
// RUN: %compile
// DEFINE: %{ok} = FileCheck %s
// CHECK: EXITED WITH 0
//
// With n lanes, a new object follows the last one (n + 1) / 2n^2 of the time.
// RUN: %run %t adjacent 99 100 | %{ok}
// RUN: %fg:freeguard_lanes=1 %t adjacent 99 100 | %{ok}
// RUN: %fg %t adjacent 13.5 17.7 | %{ok}
// RUN: %fg:freeguard_lanes=64 %t adjacent 0.35 1.25 | %{ok}
//
// One who knows of a slot that a bump pointer has gets it one time in n.
// RUN: %run %t lowest 99 100 | %{ok}
// RUN: %fg %t lowest 22.5 27.5 | %{ok}
// RUN: %fg:freeguard_lanes=16 %t lowest 4.9 7.6 | %{ok}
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
// A slot above 8 KiB has no free list, and does not come straight back.
// RUN: %run %t bulky 99 100 | %{ok}
// RUN: %fg %t bulky 0 0 | %{ok}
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

// Whether an object is the lowest of those that come from then on.
static int isLowest(void) {
  enum { Ahead = 200 };
  static uintptr_t Coming[Ahead];
  static size_t Turn;
  for (int I = 0; !Turn && I < Ahead; ++I)
    Coming[I] = allocate();
  const uintptr_t Next = Coming[Turn % Ahead];
  Coming[Turn++ % Ahead] = allocate();
  for (int I = 0; I < Ahead; ++I)
    if (Next - Coming[I] < (size_t)Ahead * Spacing)
      return 0;
  return 1;
}

static int isBulkyReused(void) {
  uintptr_t Freed = (uintptr_t)malloc(10000);
  free((void *)Freed);
  uintptr_t Next = (uintptr_t)malloc(10000);
  free((void *)Next);
  return Next == Freed;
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
                       : strcmp(Argv[1], "lowest") == 0 ? isLowest
                       : strcmp(Argv[1], "bulky") == 0  ? isBulkyReused
                       : strcmp(Argv[1], "reused") == 0 ? isReused
                                                        : isOldestFirst;
  size_t Count = 0;
  for (int I = 0; I < Trials; ++I)
    Count += Trial();
  requireRate(Count, Trials, Argv[2], Argv[3]);
}
