// In shared mode, pages take more objects while survivors keep few freed ones
// accessible. A number that the user sets holds throughout.
//
// RUN: %compile
// RUN: %oscar:oscar_mode=shared %t | FileCheck %s -DWIDE=64
// RUN: %oscar:oscar_mode=shared:heap_guard_markers=0 %t | FileCheck %s -DWIDE=64
// RUN: %oscar:oscar_mode=shared:oscar_extra_objects=5 %t | FileCheck %s -DWIDE=6
//
// CHECK:      at first: 6 on a page
// CHECK-NEXT: without survivors: [[WIDE]] on a page
// CHECK-NEXT: with survivors: 6 on a page
// CHECK-NEXT: after their death: [[WIDE]] on a page
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

enum { Count = 30000, Size = 32, Old = 1, New = 2, SurvivorEvery = 20 };

static Object All[Count];

// One site makes every object, so that lifetimes cannot be told apart.
__attribute__((noinline)) static Object make(int Fill) {
  return create(Size, Fill);
}

// Prints the most objects on a page in the last third of a run of brief ones.
static void measure(const char *When, int Total) {
  int OnPage = 0, Most = 0;
  uintptr_t Page = 0;
  for (int I = 0; I < Total; ++I) {
    Object Each = make(New);
    OnPage = pageOf((uintptr_t)Each.Start) == Page ? OnPage + 1 : 1;
    Page = pageOf((uintptr_t)Each.Start);
    if (I > Total / 3 * 2 && OnPage > Most)
      Most = OnPage;
    destroy(Each);
  }
  dprintf(STDOUT_FILENO, "%s: %d on a page\n", When, Most);
}

// Wide pages do not lengthen a batch, which is 1024 pages of six objects.
static void checkBatch(void) {
  enum { Longest = 1024 * 6 + 2 * 64 };
  for (int I = 0; I < Count; ++I)
    destroy(All[I] = make(Old));
  for (int I = 64; I < Count - Longest; I += 16)
    REQUIRE(faults(All[I].Start));
}

int main(void) {
  measure("at first", 3000);
  measure("without survivors", Count);
  checkBatch();

  for (int I = 0; I < Count; ++I)
    All[I] = make(Old);
  for (int I = 0; I < Count; ++I)
    if (I % SurvivorEvery)
      destroy(All[I]);
  measure("with survivors", Count);
  for (int I = 1; I < Count; I += SurvivorEvery)
    REQUIRE(faults(All[I].Start) || isFilled(All[I].Start, Size, Old));

  for (int I = 0; I < Count; I += SurvivorEvery)
    destroy(All[I]);
  measure("after their death", Count);
}
