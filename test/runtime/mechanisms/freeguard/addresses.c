// Without a limit on the address space, a small object's address is never
// given to one of another size, even after a trim and a failed allocation.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s -DRESULT=kept
// RUN: %run %t | FileCheck %s -DRESULT=reused
// CHECK:      [[RESULT]]
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

#include <malloc.h>

enum { Count = 5000, Size = 1000 };

static uintptr_t Pages[Count];
static Object Objects[Count];

int main(void) {
  for (int I = 0; I < Count; ++I) {
    Objects[I] = create(Size, 1);
    Pages[I] = pageOf((uintptr_t)Objects[I].Start);
  }
  qsort(Pages, Count, sizeof(*Pages), compareAddresses);
  for (int I = 0; I < Count; ++I)
    destroy(Objects[I]);
  malloc_trim(0);
  REQUIRE(!malloc(((size_t)1 << 47) - PAGE));

  int Kept = 1;
  for (int I = 0; I < Count; ++I) {
    uintptr_t Page = pageOf((uintptr_t)create(Size / 2, 1).Start);
    Kept &= isMapped(Pages[I]) &&
            !bsearch(&Page, Pages, Count, sizeof(*Pages), compareAddresses);
  }
  say(Kept ? "kept" : "reused");
}
