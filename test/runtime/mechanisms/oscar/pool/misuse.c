// What is reported about a pool.
//
// RUN: %link
// DEFINE: %{says} = FileCheck %s -DKIND
// RUN: %linked %t use | %{says}=heap-use-after-free
// RUN: %linked %t destroyed | %{says}=heap-use-after-free
// RUN: %linked %t twice | %{says}=double-free
// RUN: %linked %t inside | %{says}=invalid-free
// RUN: %linked %t chunk | %{says}=invalid-free
// RUN: %linked %t other-pool | %{says}=invalid-free
// RUN: %linked %t free | %{says}=invalid-free
// RUN: %linked %t malloc | %{says}=invalid-free
// RUN: %linked %t outside | %{says}=bad-pool-chunk
// RUN: %link -shared-libsan && %linked %t use | %{says}=heap-use-after-free
// CHECK: ERROR: Backstop: [[KIND]]
// CHECK: KILLED BY SIGABRT

#include "../Inputs/probe.h"

#include <backstop/pool.h>

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  const char *How = Argv[1];
  struct backstop_pool *Pool = __backstop_pool_create(MIB);
  char *Memory = __backstop_pool_memory(Pool);
  char *Live = __backstop_pool_lend(Pool, Memory, 64);
  char *Stale = __backstop_pool_lend(Pool, Memory + 64, 64);
  __backstop_pool_lend(Pool, __backstop_pool_reclaim(Pool, Stale), 64);

  if (is(How, "use"))
    peek(Stale);
  if (is(How, "twice"))
    __backstop_pool_reclaim(Pool, Stale);
  if (is(How, "inside"))
    __backstop_pool_reclaim(Pool, Live + 16);
  if (is(How, "chunk"))
    __backstop_pool_reclaim(Pool, Memory);
  if (is(How, "other-pool"))
    __backstop_pool_reclaim(__backstop_pool_create(MIB), Live);
  if (is(How, "free"))
    free(Live);
  if (is(How, "malloc"))
    __backstop_pool_reclaim(Pool, malloc(64));
  if (is(How, "outside"))
    __backstop_pool_lend(Pool, Memory + MIB - 63, 64);
  __backstop_pool_destroy(Pool);
  if (is(How, "destroyed"))
    peek(Live);
}
