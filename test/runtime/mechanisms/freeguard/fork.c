// A child's choices tell nothing of its siblings' or its parent's.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s -DRESULT=differ
// RUN: %run %t | FileCheck %s -DRESULT=agree
// CHECK:      children: slots [[RESULT]], regions [[RESULT]]
// CHECK-NEXT: child and parent: slots [[RESULT]], regions [[RESULT]]
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

enum { Count = 64, Size = 40, BulkySize = 100000 };

typedef struct {
  uintptr_t Slots[Count];
  // In units of 256 MiB. Regions are placed among 1024 of those.
  uintptr_t Regions[4];
} Choices;

static void choose(Choices *Made) {
  for (int I = 0; I < Count; ++I)
    Made->Slots[I] = (uintptr_t)malloc(Size);
  // Each batch outgrows a region.
  for (int Batch = 0; Batch < 4; ++Batch)
    for (int I = 0; I < 200; ++I)
      Made->Regions[Batch] = (uintptr_t)malloc(BulkySize) >> 28;
}

static void compare(const char *Who, const Choices *A, const Choices *B) {
  int SameSlots = memcmp(A->Slots, B->Slots, sizeof(A->Slots)) == 0;
  int SameRegions = memcmp(A->Regions, B->Regions, sizeof(A->Regions)) == 0;
  printf("%s: slots %s, regions %s\n", Who, SameSlots ? "agree" : "differ",
         SameRegions ? "agree" : "differ");
}

int main(void) {
  Choices *Made = mmap(NULL, 3 * sizeof(Choices), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(Made != MAP_FAILED);
  // Everything is seeded before the fork.
  free(malloc(Size));
  for (int I = 0; I < 2; ++I) {
    pid_t Child = fork();
    if (Child == 0) {
      choose(&Made[I]);
      _exit(0);
    }
    awaitSuccess(Child);
  }
  choose(&Made[2]);
  compare("children", &Made[0], &Made[1]);
  compare("child and parent", &Made[0], &Made[2]);
}
