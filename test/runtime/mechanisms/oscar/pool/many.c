// A cache that holds many more chunks than the default vm.max_map_count, and
// replaces them at random, needs few mappings.
//
// REQUIRES: shared-markers
// RUN: %link
// RUN: %linked %t | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "../Inputs/probe.h"

#include <backstop/pool.h>

enum { Count = 200000, Size = 96 };

static size_t *Items[Count];

int main(void) {
  struct backstop_pool *Pool = __backstop_pool_create(Count * Size);
  char *Memory = __backstop_pool_memory(Pool);
  for (size_t I = 0; I < Count; ++I) {
    REQUIRE(Items[I] = __backstop_pool_lend(Pool, Memory + I * Size, Size));
    *Items[I] = I;
  }
  uint64_t Seed = 0;
  for (size_t Step = 0; Step < Count; ++Step) {
    // Half of the replacements go to a few hot items.
    size_t I = nextRandom(&Seed) % (Step % 2 ? Count : 100);
    void *Chunk = __backstop_pool_reclaim(Pool, Items[I]);
    REQUIRE(Items[I] = __backstop_pool_lend(Pool, Chunk, Size));
    REQUIRE(*Items[I] == I);
  }
  fprintf(stderr, "%zu mappings, %zu KiB of page tables\n", countMappings(),
          pageTableBytes() / KIB);
  REQUIRE(countMappings() < Count / 20);
  __backstop_pool_destroy(Pool);
  REQUIRE(countMappings() < 200 && pageTableBytes() < MIB);
}
