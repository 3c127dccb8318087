// A request that is too large for memory fails as it does anywhere, even if the
// arena has no gap for it either. It causes no scan.
//
// RUN: %compile
// RUN: %oscar:oscar_arena_mb=8192:verbosity=1 %t | FileCheck %s --implicit-check-not=scan
// CHECK:      refused
// CHECK-NEXT: EXITED WITH 0

#include "../Inputs/probe.h"

#include <sys/resource.h>

static void *volatile Kept[28];

int main(void) {
  for (size_t I = 0; I < LENGTH(Kept); ++I) {
    free(malloc(256 * MIB));
    REQUIRE((Kept[I] = malloc(MIB)));
  }
  const struct rlimit Limit = {1024 * MIB, 1024 * MIB};
  REQUIRE(setrlimit(RLIMIT_DATA, &Limit) == 0);
  REQUIRE(!malloc(2048 * MIB) && errno == ENOMEM);
  REQUIRE(!realloc(Kept[0], 2048 * MIB) && errno == ENOMEM);
  free(Kept[0]);
  say("refused");
}
