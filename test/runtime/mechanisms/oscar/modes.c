// Each mode's guarantee. Until a stale access faults, it sees only what the
// freed object held, and a stale write reaches no other object.
//
// RUN: %compile
// RUN: %oscar %t | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: %oscar:oscar_mode=batched %t | FileCheck %s --check-prefixes=CHECK,BATCHED
// RUN: %oscar:oscar_mode=batched:oscar_batch=1 %t | FileCheck %s --check-prefixes=CHECK,STRICT
// RUN: %oscar:oscar_mode=shared %t | FileCheck %s --check-prefixes=CHECK,SHARED
// RUN: %oscar:oscar_mode=shared:heap_guard_markers=0 %t | FileCheck %s --check-prefixes=CHECK,SHARED
// RUN: %oscar:oscar_mode=shared:oscar_extra_objects=2 %t | FileCheck %s --check-prefix=THREE
// RUN: %run %t | FileCheck %s --check-prefix=CONTROL
//
// STRICT:  at most 1 on a page
// STRICT:  at once: 0 accessible
// STRICT:  beside survivors: 0 accessible
// BATCHED: at most 1 on a page
// BATCHED: at once: {{[1-9][0-9]*}} accessible
// BATCHED: beside survivors: 0 accessible
// SHARED:  at most 6 on a page
// SHARED:  at once: {{[1-9][0-9]*}} accessible
// SHARED:  beside survivors: {{[1-9][0-9]*}} accessible
// CHECK:   in the end: 0 accessible
// CHECK:   EXITED WITH 0
// THREE:   at most 3 on a page
// CONTROL: failed: isFilled(Freed[I]

#include "Inputs/probe.h"

enum { Count = 1500, Size = 48, Old = 1, New = 2 };

static unsigned char *Freed[Count];
static Object Survivors[Count];

static void tryStale(const char *When) {
  int Accessible = 0;
  for (int I = 0; I < Count; ++I) {
    if (faults(Freed[I]))
      continue;
    ++Accessible;
    REQUIRE(isFilled(Freed[I], Size, Old));
    memset(Freed[I], Old, Size);
  }
  if (When)
    dprintf(STDOUT_FILENO, "%s: %d accessible\n", When, Accessible);
}

// Enough for the default batch, with six objects on each page.
static void passOthers(void) {
  static Object Others[1000];
  for (int Round = 0; Round < 14; ++Round) {
    for (size_t I = 0; I < LENGTH(Others); ++I)
      Others[I] = create(Size, New);
    tryStale(NULL);
    for (size_t I = 0; I < LENGTH(Others); ++I)
      destroy(Others[I]);
  }
}

int main(void) {
  int OnPage = 0, Most = 0;
  uintptr_t Page = 0;
  for (int I = 0; I < 2 * Count; ++I) {
    Object Each = create(Size, I % 2 ? New : Old);
    if (I % 2)
      Survivors[I / 2] = Each;
    else
      Freed[I / 2] = Each.Start;
    OnPage = pageOf((uintptr_t)Each.Start) == Page ? OnPage + 1 : 1;
    Page = pageOf((uintptr_t)Each.Start);
    Most = OnPage > Most ? OnPage : Most;
  }
  dprintf(STDOUT_FILENO, "at most %d on a page\n", Most);

  for (int I = 0; I < Count; ++I)
    free(Freed[I]);
  tryStale("at once");
  passOthers();
  tryStale("beside survivors");
  for (int I = 0; I < Count; ++I)
    destroy(Survivors[I]);
  passOthers();
  tryStale("in the end");
}
