// A program may lock or protect pages of a small object, and may free it like
// that. Neither leads to a fault or to a false report.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s
// RUN: %sweep %t | FileCheck %s
// CHECK: EXITED WITH 0

#include "Inputs/probe.h"

#include <malloc.h>

enum { Count = 3000, Size = 100 };

static Object Objects[Count];

// The pages before a locked one are given back, although the call fails.
static void freeLocked(void) {
  for (int Round = 0; Round < 3; ++Round) {
    for (int I = 0; I < Count; ++I)
      Objects[I] = create(Size, 1);
    for (int I = 300; !Round && I < Count; I += 300)
      mlock(Objects[I].Start, Size);
    for (int I = 0; I < Count; ++I)
      destroy(Objects[I]);
    explicit_bzero(Objects, sizeof(Objects));
    malloc_trim(0);
  }
}

// This is how a fibre's stack gets its guard.
static void protectPage(size_t Length, size_t Offset) {
  for (int Round = 0; Round < 40; ++Round) {
    unsigned char *Start = create(Length, 1).Start;
    REQUIRE(
        !mprotect((void *)pageOf((uintptr_t)Start + Offset), PAGE, PROT_NONE));
    malloc_trim(0);
    free(Start);
  }
}

static void leaveOutOfChild(void) {
  unsigned char *Start = create(32 * KIB, 1).Start;
  REQUIRE(
      !madvise((void *)pageOf((uintptr_t)Start + PAGE), PAGE, MADV_DONTFORK));
  const pid_t Child = fork();
  if (Child == 0) {
    malloc_trim(0);
    free(Start);
    _exit(0);
  }
  awaitSuccess(Child);
}

int main(void) {
  freeLocked();
  protectPage(64 * KIB, PAGE);
  protectPage(200 * KIB, 12 * PAGE);
  leaveOutOfChild();
}
