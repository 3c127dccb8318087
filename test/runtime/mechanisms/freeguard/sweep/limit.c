// Under a limit on address space, what has been freed serves objects of any size
// again, even when nothing is left for the sweep itself.
//
// RUN: %compile
// RUN: %sweep prlimit --as=134217728 %t | FileCheck %s
// CHECK: EXITED WITH 0

#include "../Inputs/probe.h"

enum { Limit = 128 << 20 };

static void *sleepForEver(void *Unused) {
  pause();
  return Unused;
}

// Allocates until that fails, and frees everything again.
static void fill(size_t Size) {
  void *List = NULL;
  size_t Total = 0;
  for (void **New; (New = (void **)malloc(Size)); Total += Size) {
    *New = List;
    List = (void *)New;
  }
  for (void *Next; List; List = Next) {
    Next = *(void **)List;
    free(List);
  }
  // A pointer that is left on the stack keeps its object, and that its bag.
  REQUIRE(Total > Limit / 2);
}

int main(void) {
  startThread(sleepForEver, NULL);
  for (int Round = 0; Round < 2; ++Round) {
    fill(MIB);
    fill(30000);
    fill(200 * KIB);
    fill(100 * KIB);
  }
}
