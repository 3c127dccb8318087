// For tests of scans, under oscar_arena_mb=64. They keep an address inverted
// wherever a scan is not meant to find it.

#ifndef BACKSTOP_TEST_OSCAR_REUSE_H
#define BACKSTOP_TEST_OSCAR_REUSE_H

#include "probe.h"

#define OPAQUE __attribute__((noinline, unused))

// The inverted address of the latest object from makeStale().
static volatile uintptr_t Latest;

static inline void *reveal(uintptr_t Hidden) { return (void *)~Hidden; }

OPAQUE static void wipeStack(void) {
  char Below[16 * KIB];
  explicit_bzero(Below, sizeof(Below));
}

// It lies so far inside a large object that nothing else can pin its 2 MiB.
OPAQUE static void freeOne(void) {
  char *Large = malloc(8 * MIB);
  REQUIRE(Large);
  Latest = ~(uintptr_t)(Large + 5 * MIB);
  free(Large);
}

static inline uintptr_t makeStale(void) {
  freeOne();
  wipeStack();
  return Latest;
}

// Returns the inverted address of an object that has come and gone.
OPAQUE static uintptr_t passObject(size_t Size) {
  void *New = malloc(Size);
  REQUIRE(New);
  free(New);
  return ~(uintptr_t)New;
}

// Goes through all of the arena's addresses Passes times or more, with objects
// of Size bytes.
OPAQUE static int isReusedBy(size_t Size, uintptr_t Hidden, int Passes) {
  int Found = 0;
  for (size_t Done = 0; Done < 64 * MIB * Passes; Done += Size)
    Found |= passObject(Size) - Hidden < Size;
  return Found;
}

static inline int isReused(uintptr_t Hidden, int Passes) {
  return isReusedBy(256 * KIB, Hidden, Passes);
}

#endif // BACKSTOP_TEST_OSCAR_REUSE_H
