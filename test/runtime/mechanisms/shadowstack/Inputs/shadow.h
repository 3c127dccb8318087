// Lets a test look at its own shadow memory.

#ifndef BACKSTOP_TEST_SHADOW_H
#define BACKSTOP_TEST_SHADOW_H

#include "exercise.h"

#include <asm/prctl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define MIRROR_SIZE (1UL << 46)

HELPER uintptr_t segmentBase(void) {
  volatile uintptr_t Found = 0;
  REQUIRE(!syscall(SYS_arch_prctl, ARCH_GET_GS, &Found));
  uintptr_t Base = Found;
  Found = 0;
  return Base;
}

HELPER uintptr_t slotOf(uintptr_t Address) {
  return segmentBase() + Address / 2;
}

// How many of the 256 pages that end at \p Slot are in memory.
HELPER int residentBelow(uintptr_t Slot) {
  int Count = 0;
  for (uintptr_t I = 0; I < 256; ++I) {
    unsigned char Page;
    Count += !mincore((void *)((Slot & -4096UL) - I * 4096), 4096, &Page) &&
             Page & 1;
  }
  return Count;
}

// The page at the top of a stack's shadow is shared with what lies above.
HELPER int isReleased(uintptr_t Slot) { return residentBelow(Slot) <= 1; }

// A field of /proc/self/status, such as "VmRSS:", in KiB.
HELPER long statusField(const char *Name) {
  FILE *Status = fopen("/proc/self/status", "r");
  REQUIRE(Status);
  char Line[256];
  long Value = -1;
  while (Value < 0 && fgets(Line, sizeof(Line), Status))
    if (strncmp(Line, Name, strlen(Name)) == 0)
      Value = strtol(Line + strlen(Name), NULL, 10);
  fclose(Status);
  REQUIRE(Value >= 0);
  return Value;
}

#endif // BACKSTOP_TEST_SHADOW_H
