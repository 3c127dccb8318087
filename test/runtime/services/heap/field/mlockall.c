// Locked memory takes no guard markers and cannot be discarded, and locking
// fills in every accessible page. The heap works, calloc still gives zeroes, and
// the allocator's reservations do not turn into memory.
//
// REQUIRES: lock-privilege
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t current
// RUN: %heap %t future
// RUN: %heap %t current future

#include "../Inputs/exercise.h"

#include <sys/mman.h>

enum { Count = 3000 };

static Object Objects[Count];

static void requireModestSize(void) {
  REQUIRE(procBytes("/proc/self/status", "\nVmRSS:") < 1024 * MIB);
}

// Ends a failing test before it has locked all of the machine's memory.
static void *watch(void *Unused) {
  for (;; usleep(10000))
    requireModestSize();
  return Unused;
}

static void replaceAll(uint64_t Seed) {
  for (int I = 0; I < Count; ++I)
    destroy(Objects[I]);
  for (int I = 0; I < Count; ++I) {
    size_t Size = randomSize(&Seed);
    Objects[I] = (Object){calloc(Size, 1), Size, 1 + I % 255};
    REQUIRE(Objects[I].Start && isFilled(Objects[I].Start, Size, 0));
    memset(Objects[I].Start, Objects[I].Byte, Size);
  }
}

int main(int Argc, char **Argv) {
  int Flags = 0;
  for (int I = 1; I < Argc; ++I)
    Flags |= strcmp(Argv[I], "current") == 0 ? MCL_CURRENT : MCL_FUTURE;
  startThread(watch, NULL);
  replaceAll(0);
  churn(0, 2000);

  REQUIRE(mlockall(Flags) == 0);
  for (int Round = 1; Round < 4; ++Round) {
    replaceAll(Round);
    joinThread(startThread(churnBriefly, NULL));
  }
  requireModestSize();

  REQUIRE(munlockall() == 0);
  replaceAll(4);
}
