// For tests of sweeping. They keep an address inverted wherever a scan is not
// meant to find it.

#ifndef BACKSTOP_TEST_FREEGUARD_SWEEP_H
#define BACKSTOP_TEST_FREEGUARD_SWEEP_H

#include "probe.h"

#include <malloc.h>

#define OPAQUE __attribute__((noinline, unused))

// The inverted address, and the size, of the latest object from makeStale().
static volatile uintptr_t Latest;
static size_t LatestSize;

OPAQUE static void wipeStack(void) {
  char Below[16 * KIB];
  explicit_bzero(Below, sizeof(Below));
}

// Returns the inverted address of an object that has come and gone.
OPAQUE static uintptr_t passObject(size_t Size) {
  char *New = malloc(Size);
  REQUIRE(New);
  *New = 1;
  free(New);
  return ~(uintptr_t)New;
}

// The object is not the first of its bag, nor of its group of slots.
static inline uintptr_t makeStale(size_t Size) {
  for (int I = 0; I < 8; ++I)
    Latest = passObject(LatestSize = Size);
  wipeStack();
  return Latest;
}

// Writes the stale pointer, with Bits added, to Place.
OPAQUE static void store(void *Place, uintptr_t Bits) {
  *(volatile uintptr_t *)Place = ~Latest + Bits;
}

// Passes enough objects through the heap for several sweeps. Returns whether one
// has overlapped the stale object.
OPAQUE static int isReused(void) {
  wipeStack();
  const size_t Count = LatestSize < 128 * KIB ? 16 * MIB / LatestSize : 1200;
  for (size_t I = 0; I < Count; ++I)
    if ((size_t)labs((long)(passObject(LatestSize) - Latest)) < LatestSize)
      return 1;
  return 0;
}

#endif // BACKSTOP_TEST_FREEGUARD_SWEEP_H
