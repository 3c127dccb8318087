// Where frees are batched, the memory of objects of a few pages is moved to new
// addresses. The old ones must fault by then, and calloc must still give zeros.
//
// RUN: %compile
// RUN: %oscar:oscar_mode=shared %t | FileCheck %s -DMEMORY=reused
// RUN: %oscar:oscar_mode=batched:heap_guard_markers=0 %t | FileCheck %s -DMEMORY=reused
// RUN: %oscar %t | FileCheck %s -DMEMORY=fresh
//
// CHECK:      memory is [[MEMORY]]
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

enum { Count = 1500, Size = 7000, SurvivorEvery = 200 };

static Object All[Count];

// Each object starts with its number, so a new one shows whose memory it has.
static int countReused(void) {
  int Reused = 0;
  for (int I = 1; I < Count; ++I) {
    int *Start = malloc(Size);
    REQUIRE(Start);
    if (*Start) {
      ++Reused;
      REQUIRE(faults(All[*Start].Start));
    }
    *Start = I;
    All[I].Start = (unsigned char *)Start;
    free(Start);
  }
  return Reused;
}

static void mixWithSurvivors(void) {
  uint64_t Seed = 0;
  for (int I = 0; I < Count; ++I) {
    size_t Length = 4096 + nextRandom(&Seed) % 12000;
    Object Each = {calloc(1, Length), Length, 1 + I % 255};
    REQUIRE(Each.Start && isFilled(Each.Start, Length, 0));
    memset(Each.Start, Each.Byte, Length);
    All[I] = Each;
    if (I % SurvivorEvery)
      destroy(Each);
    if (I % 100 == 0) {
      // These rights must not pass to a later object.
      void *Guard = aligned_alloc(4096, 4096);
      REQUIRE(Guard && mprotect(Guard, 4096, PROT_NONE) == 0);
      free(Guard);
    }
    if (I == Count / 2)
      malloc_trim(0);
  }
  for (int I = 0; I < Count; I += SurvivorEvery)
    destroy(All[I]);
  malloc_trim(0);
  for (int I = 0; I < Count; ++I)
    REQUIRE(faults(All[I].Start));
}

int main(void) {
  int Reused = countReused();
  REQUIRE(!Reused || Reused > Count / 2);
  dprintf(STDOUT_FILENO, "memory is %s\n", Reused ? "reused" : "fresh");
  mixWithSurvivors();
}
