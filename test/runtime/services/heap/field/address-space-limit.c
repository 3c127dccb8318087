// Under `ulimit -v` a program starts, gets a fair part of the limit, and then
// null with ENOMEM. After freeing, it can have the space again, in any size.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: prlimit --as=268435456 %heap %t

#include "../Inputs/exercise.h"

#include <sys/resource.h>

static size_t Limit;

// Returns the objects as a list.
static void *exhaust(size_t Size) {
  void *List = NULL;
  size_t Total = 0;
  errno = 0;
  for (void **New; (New = (void **)malloc(Size)); Total += Size) {
    REQUIRE(errno == 0 && Total < Limit);
    *New = List;
    List = (void *)New;
  }
  REQUIRE(errno == ENOMEM);
  fprintf(stderr, "%zu MiB in objects of %zu\n", Total / MIB, Size);
  REQUIRE(Total > Limit / 4);
  return List;
}

static void freeList(void *List) {
  while (List) {
    void *Next = *(void **)List;
    free(List);
    List = Next;
  }
}

static void requireRefusals(Object Kept) {
  void *Aligned;
  errno = 0;
  REQUIRE(!calloc(Limit / 2, 1) && errno == ENOMEM);
  errno = 0;
  REQUIRE(!realloc(Kept.Start, Limit) && errno == ENOMEM);
  REQUIRE(posix_memalign(&Aligned, MIB, Limit / 2) == ENOMEM);
  verify(Kept);
}

int main(void) {
  struct rlimit Limits;
  REQUIRE(getrlimit(RLIMIT_AS, &Limits) == 0);
  REQUIRE((Limit = Limits.rlim_cur) != RLIM_INFINITY);

  Object Small = create(100, 1), Large = create(2 * MIB, 2);
  const size_t Sizes[] = {3 * MIB, 20000, 3000, 3 * MIB, 20000};
  for (size_t I = 0; I < sizeof(Sizes) / sizeof(*Sizes); ++I) {
    void *List = exhaust(Sizes[I]);
    requireRefusals(Small);
    requireRefusals(Large);
    freeList(List);
    churn(I, 1000);
  }
  joinThread(startThread(churnBriefly, NULL));
  destroy(Small);
  destroy(Large);
}
