// The quarantine takes a sixteenth of a limit on address space. An allocation
// that needs some of that gets it from the oldest objects.
//
// RUN: %compile
// RUN: %fg prlimit --as=268435456 %t | FileCheck %s
// CHECK:      freed: 15 held
// CHECK-NEXT: full: 12 held
// CHECK-NEXT: EXITED WITH 0
//
// RUN: %run prlimit --as=268435456 %t | FileCheck %s --check-prefix=CONTROL
// CONTROL: freed: 0 held

#include "Inputs/probe.h"

enum { Count = 20 };

static uintptr_t Stale[Count];

// Counts the latest objects whose addresses are still inaccessible.
static void printHeld(const char *When) {
  int Held = 0;
  while (Held < Count && isMapped(Stale[Count - 1 - Held]) &&
         !isReadable(Stale[Count - 1 - Held]))
    ++Held;
  printf("%s: %d held\n", When, Held);
  fflush(stdout);
}

int main(void) {
  for (int I = 0; I < Count; ++I)
    REQUIRE((Stale[I] = (uintptr_t)malloc(MIB)));
  for (int I = 0; I < Count; ++I)
    free((void *)Stale[I]);
  printHeld("freed");
  while (mmap(NULL, 64 * KIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
         MAP_FAILED)
    continue;
  REQUIRE(malloc(5 * MIB / 2));
  printHeld("full");
}
