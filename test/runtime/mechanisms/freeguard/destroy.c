// What a program gives up is wiped, however it does that.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s -DSECRET=gone -DLARGE=gone
// RUN: %fg:freeguard_destroy=0:freeguard_check_freed=1 %t | FileCheck %s -DSECRET=gone -DLARGE=gone
// RUN: %fg:freeguard_destroy=0 %t | FileCheck %s -DSECRET=left -DLARGE=gone
// RUN: %run %t | FileCheck %s -DSECRET=left -DLARGE=left
// CHECK:      free: [[SECRET]]
// CHECK-NEXT: another thread's free: [[SECRET]]
// CHECK-NEXT: realloc that moves: [[SECRET]]
// CHECK-NEXT: realloc that shrinks: [[SECRET]]
// CHECK-NEXT: realloc that shrinks a large object: [[LARGE]]
// CHECK-NEXT: EXITED WITH 0

#include "Inputs/probe.h"

enum { Size = 200, Kept = 150, Secret = 's' };

// The second object keeps the first from growing where it is.
static unsigned char *createSecret(void) {
  unsigned char *Start = create(Size, Secret).Start;
  create(Size, 0);
  return Start;
}

static void look(const char *Name, uintptr_t Start, size_t From) {
  printf("%s: %s\n", Name,
         memchr((void *)(Start + From), Secret, Size - From) ? "left" : "gone");
}

static void *release(void *Object) {
  free(Object);
  return NULL;
}

int main(void) {
  uintptr_t Start = (uintptr_t)createSecret();
  free((void *)Start);
  look("free", Start, 0);

  Start = (uintptr_t)createSecret();
  joinThread(startThread(release, (void *)Start));
  look("another thread's free", Start, 0);

  Start = (uintptr_t)createSecret();
  REQUIRE((uintptr_t)realloc((void *)Start, 10000) != Start);
  look("realloc that moves", Start, 0);

  // The new canary may hold any byte.
  Start = (uintptr_t)createSecret();
  REQUIRE((uintptr_t)realloc((void *)Start, Kept) == Start);
  look("realloc that shrinks", Start, Kept + 8);

  // It grows again, so that what it gave up can be read.
  const size_t Whole = 2 * MIB, Part = Whole - 5 * PAGE - 100;
  Start = (uintptr_t)create(Whole, Secret).Start;
  REQUIRE((uintptr_t)realloc((void *)Start, Part) == Start);
  const char *Regrown = realloc((void *)Start, Whole);
  REQUIRE(Regrown);
  printf("realloc that shrinks a large object: %s\n",
         memchr(Regrown + Part, Secret, Whole - Part) ? "left" : "gone");
}
