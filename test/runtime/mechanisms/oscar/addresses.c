// In no mode is a byte's address handed out twice, although its memory is.
//
// RUN: %compile
// RUN: %every %t
// RUN: %run %t | FileCheck %s --check-prefix=CONTROL
// CONTROL: failed: Seen[I - 1]

#include "Inputs/probe.h"

enum { Count = 40000 };

static struct {
  uintptr_t Start, End;
} Seen[Count];

int main(void) {
  void *Live[64] = {0};
  uint64_t Seed = 0;
  for (int I = 0; I < Count; ++I) {
    void **Slot = &Live[nextRandom(&Seed) % LENGTH(Live)];
    size_t Size = randomSize(&Seed);
    free(*Slot);
    REQUIRE(*Slot = malloc(Size));
    *(char *)*Slot = 1;
    Seen[I].Start = (uintptr_t)*Slot;
    Seen[I].End = Seen[I].Start + Size;
  }
  requireMemoryBelow(16 * MIB);
  qsort(Seen, Count, sizeof(*Seen), compareAddresses);
  for (int I = 1; I < Count; ++I)
    REQUIRE(Seen[I - 1].End <= Seen[I].Start);
}
