// Lets a test look at its own shadow memory.

#ifndef BACKSTOP_TEST_SHADOW_H
#define BACKSTOP_TEST_SHADOW_H

#include "exercise.h"

#include <stdint.h>
#include <sys/mman.h>

#define MIRROR_SIZE (1UL << 46)

HELPER uintptr_t segmentBase(void) {
  uintptr_t Base;
  __asm__ volatile("rdgsbase %0" : "=r"(Base));
  return Base;
}

HELPER uintptr_t slotOf(uintptr_t Address) {
  return segmentBase() + (Address | MIRROR_SIZE);
}

// How many of the 256 pages that end at \p Slot are in memory.
HELPER int residentBelow(uintptr_t Slot) {
  unsigned char Pages[256];
  uintptr_t Start = (Slot & -4096UL) - (sizeof(Pages) - 1) * 4096;
  REQUIRE(!mincore((void *)Start, sizeof(Pages) * 4096, Pages));
  int Count = 0;
  for (unsigned I = 0; I < sizeof(Pages); ++I)
    Count += Pages[I] & 1;
  return Count;
}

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
