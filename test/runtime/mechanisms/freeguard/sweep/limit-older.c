// The pages that are kept for later objects do not lie at the addresses of a
// held object that a limit has had unmapped. A stale write would reach them.
//
// RUN: %compile
// RUN: %sweep %t | FileCheck %s
// CHECK: nothing has moved in
// CHECK: ERROR: Backstop: heap-use-after-free

#include "../Inputs/sweep.h"

#include <sys/resource.h>

enum { Limit = 128 << 20, OldSize = Limit / 4 * 3, NewSize = 3 << 20 };

static char *volatile Stale;

static size_t countMappedPages(void) {
  size_t Count = 0;
  for (size_t At = 0; At < OldSize; At += 4096)
    Count += !msync(Stale + At, 4096, MS_ASYNC);
  return Count;
}

static void setLimit(rlim_t Bytes) {
  REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){Bytes, RLIM_INFINITY}) == 0);
}

int main(void) {
  free(Stale = malloc(OldSize));
  setLimit(Limit);
  free(malloc(OldSize));
  setLimit(RLIM_INFINITY);

  for (int I = 0; I < 4; ++I) {
    char *New = malloc(NewSize);
    memset(New, 1, NewSize);
    free(New);
    REQUIRE(countMappedPages() < NewSize / 4096);
  }
  say("nothing has moved in");
  return *Stale;
}
