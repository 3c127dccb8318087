// An object is overflowed by one byte and kept. Freeing a neighbour finds that.
// The first argument is the neighbour's distance in slots.
//
// RUN: %compile
// DEFINE: %{found} = FileCheck %s --check-prefix=FOUND --implicit-check-not=freed
// DEFINE: %{missed} = FileCheck %s --check-prefix=MISSED
// RUN: %run %t 1 | %{missed}
// RUN: %fg %t -3 | %{missed}
// RUN: %fg %t -2 | %{found}
// RUN: %fg %t -1 | %{found}
// RUN: %fg %t 1 | %{found}
// RUN: %fg %t 2 | %{found}
// RUN: %fg %t 3 | %{missed}
// RUN: %fg:freeguard_neighbors=0 %t 1 | %{missed}
// RUN: %fg:freeguard_neighbors=8 %t -8 | %{found}
// RUN: %fg:freeguard_neighbors=8 %t 9 | %{missed}
//
// FOUND:      victim [[VICTIM:0x[0-9a-f]+]]
// FOUND:      ERROR: Backstop: heap-buffer-overflow
// FOUND-NEXT: WRITE 0 bytes after the end of the 36-byte object at [[VICTIM]]
// FOUND:      KILLED BY SIGABRT
// MISSED:      freed
// MISSED-NEXT: EXITED WITH 0
//
// After another thread's free, the owner checks when it takes the slot back.
// RUN: %run %t 1 remotely | %{missed}
// RUN: %fg %t 1 remotely | %{found}
// RUN: %fg %t 3 remotely | %{missed}

#include "Inputs/probe.h"

enum { Count = 1000, Size = 36, Spacing = 48, Reach = 9 };

static uintptr_t Starts[Count];

static char *findSurrounded(void) {
  for (int I = 0; I < Count; ++I)
    Starts[I] = (uintptr_t)create(Size, 1).Start;
  qsort(Starts, Count, sizeof(*Starts), compareAddresses);
  int I = Reach;
  while (Starts[I + Reach] - Starts[I - Reach] != (size_t)2 * Reach * Spacing)
    REQUIRE(++I < Count - Reach);
  return (char *)Starts[I];
}

static void *release(void *Object) {
  free(Object);
  return NULL;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc >= 2);
  char *Victim = findSurrounded();
  char *Neighbor = Victim + strtol(Argv[1], NULL, 0) * Spacing;
  dprintf(STDOUT_FILENO, "victim %p\n", (void *)Victim);
  ((volatile char *)Victim)[Size] = 0;
  if (Argc == 2) {
    free(Neighbor);
  } else {
    joinThread(startThread(release, Neighbor));
    for (int I = 0; I < Count; ++I)
      create(Size, 1);
  }
  say("freed");
}
