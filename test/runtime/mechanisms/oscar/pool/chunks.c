// A lent chunk of any size and alignment is the pool's memory under a new
// address, which faults once it is reclaimed: in every mode, in a child, and
// with threads at work.
//
// RUN: %link
// RUN: %every --linked %t

#include "../Inputs/probe.h"

#include <backstop/pool.h>

enum { PoolSize = (9 << 20) + 100, Threads = 4 };

static struct backstop_pool *Pool;
static unsigned char *Memory;

static Object lend(size_t Offset, size_t Size, unsigned char Byte) {
  Object New = {__backstop_pool_lend(Pool, Memory + Offset, Size), Size, Byte};
  REQUIRE(New.Start && New.Start != Memory + Offset);
  REQUIRE((uintptr_t)New.Start % PAGE == Offset % PAGE);
  memset(New.Start, Byte, Size);
  REQUIRE(isFilled(Memory + Offset, Size, Byte));
  return New;
}

static void requireGone(Object Old) {
  REQUIRE(faults(Old.Start) && faults(Old.Start + Old.Size - !!Old.Size));
}

static void reclaim(Object Live, size_t Offset) {
  verify(Live);
  REQUIRE(__backstop_pool_reclaim(Pool, Live.Start) == Memory + Offset);
  requireGone(Live);
}

static void tryShapes(void) {
  const size_t Offsets[] = {0, 1, 15, 4095, 256 * KIB - 1, 2 * MIB - 7};
  const size_t Lengths[] = {0, 1, 17, 4096, 70000, 256 * KIB, 3 * MIB};
  for (size_t I = 0; I < LENGTH(Offsets); ++I)
    for (size_t J = 0; J < LENGTH(Lengths); ++J)
      reclaim(lend(Offsets[I], Lengths[J], 1 + I + J), Offsets[I]);
  reclaim(lend(PoolSize - 1, 1, 1), PoolSize - 1);
  reclaim(lend(0, PoolSize, 1), 0);
}

// The threads' chunks are interleaved, and so share pages.
static void *work(void *Index) {
  uint64_t Seed = (uintptr_t)Index;
  Object Live[200] = {{0}};
  for (int I = 0; I < 3000; ++I) {
    size_t Slot = nextRandom(&Seed) % LENGTH(Live);
    size_t Offset = (Slot * Threads + (uintptr_t)Index) * 403;
    if (Live[Slot].Start)
      reclaim(Live[Slot], Offset);
    Live[Slot] = lend(Offset, 403, I);
  }
  return NULL;
}

int main(void) {
  REQUIRE(!__backstop_pool_create(0) && errno == EINVAL);
  REQUIRE(!__backstop_pool_create(SIZE_MAX) && errno == ENOMEM);
  __backstop_pool_destroy(NULL);
  const size_t Mappings = countMappings();
  REQUIRE(Pool = __backstop_pool_create(PoolSize));
  Memory = __backstop_pool_memory(Pool);
  REQUIRE(isFilled(Memory, PoolSize, 0));
  tryShapes();

  pthread_t Workers[Threads];
  for (uintptr_t I = 0; I < Threads; ++I)
    Workers[I] = startThread(work, (void *)I);
  Object Small = lend(4 * MIB, 100, 1), Large = lend(5 * MIB + 3, MIB, 2),
         Old = lend(4 * MIB + 100, 100, 3);
  reclaim(Old, 4 * MIB + 100);
  pid_t Child = fork();
  if (Child == 0) {
    requireGone(Old);
    reclaim(Small, 4 * MIB);
    reclaim(Large, 5 * MIB + 3);
    tryShapes();
    __backstop_pool_destroy(Pool);
    _exit(0);
  }
  awaitSuccess(Child);
  verify(Small);
  verify(Large);
  for (int I = 0; I < Threads; ++I)
    joinThread(Workers[I]);

  __backstop_pool_destroy(Pool);
  requireGone(Small);
  requireGone(Large);
  REQUIRE(faults(Memory) && countMappings() < Mappings + 50);
}
