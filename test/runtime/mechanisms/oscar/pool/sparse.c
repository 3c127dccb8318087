// A child gets what was written to a pool directly, and through chunks that are
// lent or were. Neither a fork nor a scan touches the rest of it.
//
// RUN: %link
// RUN: %linked:oscar_arena_mb=64 %t | FileCheck %s
// CHECK: EXITED WITH 0

#include "../Inputs/reuse.h"

#include <backstop/pool.h>
#include <sys/sysinfo.h>

#define POOL_SIZE (64 * MIB)

static void requireContents(const char *Memory) {
  REQUIRE(Memory[3 * MIB] == 1 && Memory[20 * MIB + 5000] == 2 &&
          Memory[40 * MIB] == 3);
}

int main(void) {
  struct backstop_pool *Pool = __backstop_pool_create(POOL_SIZE);
  char *Memory = __backstop_pool_memory(Pool);
  Memory[3 * MIB] = 1;
  char *Lent = __backstop_pool_lend(Pool, Memory + 20 * MIB, 6000);
  Lent[5000] = 2;
  char *Old = __backstop_pool_lend(Pool, Memory + 40 * MIB, 1);
  *Old = 3;
  __backstop_pool_reclaim(Pool, Old);

  const int FirstFree = dup(0);
  close(FirstFree);
  pid_t Child = fork();
  REQUIRE(dup(0) == FirstFree);
  if (Child == 0) {
    pid_t Grandchild = fork();
    requireContents(Memory);
    if (Grandchild != 0)
      awaitSuccess(Grandchild);
    _exit(0);
  }
  awaitSuccess(Child);
  isReused(0, 2);
  requireContents(Memory);

  unsigned char States[POOL_SIZE / PAGE];
  size_t Resident = 0;
  REQUIRE(mincore(Memory, POOL_SIZE, States) == 0);
  for (size_t I = 0; I < LENGTH(States); ++I)
    Resident += States[I] & 1;
  // With swap, an absent page may hold data.
  struct sysinfo System;
  REQUIRE(sysinfo(&System) == 0);
  REQUIRE(System.totalswap || Resident < LENGTH(States) / 4);
}
