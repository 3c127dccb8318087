// Under a limit on address space, dangling pointers do not use the limit up, and
// no new object or mapping gets their addresses. Nor do freed small objects keep
// the program's own mappings out.
//
// RUN: %compile
// RUN: %sweep prlimit --as=134217728 %t | FileCheck %s
// RUN: %sweep %t later | FileCheck %s
// RUN: %backstop_clang -fsanitize=freeguard -fsanitize-freeguard-sweep -static \
// RUN:   -O1 -fno-builtin -pthread %s -o %t.static
// RUN: %run prlimit --as=134217728 %t.static | FileCheck %s
// RUN: %backstop_clang -fsanitize=freeguard -fsanitize-freeguard-sweep \
// RUN:   -O1 -fno-builtin -pthread %s -o %t.linked
// RUN: %run prlimit --as=134217728 %t.linked | FileCheck %s
// RUN: %backstop_clang -fsanitize=shadowstack,freeguard -fsanitize-freeguard-sweep \
// RUN:   -O1 -fno-builtin -pthread %s -o %t.mirror
// RUN: %run prlimit --as=134217728 %t.mirror | FileCheck %s
// CHECK: all have fitted
// CHECK: ERROR: Backstop: heap-use-after-free

#define _GNU_SOURCE
#include "../Inputs/sweep.h"

#include <sys/resource.h>

enum { Limit = 128 << 20, Most = Limit / 4 * 3 };

static struct {
  char *volatile Start;
  size_t Size;
} Stale[32];
static int StaleCount;

static void requireNew(const char *Start, size_t Size, int First) {
  REQUIRE(Start && Start != MAP_FAILED);
  for (int I = First; I < StaleCount; ++I)
    REQUIRE(Start + Size <= Stale[I].Start ||
            Stale[I].Start + Stale[I].Size <= Start);
}

static void keepPointer(char *Start, size_t Size) {
  Stale[StaleCount].Start = Start;
  Stale[StaleCount++].Size = Size;
}

static void mapMost(int First) {
  char *Own = mmap(NULL, Most, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  requireNew(Own, Most, First);
  munmap(Own, Most);
}

// Objects come and go among many that stay held, while the search for addresses
// starts again several times.
static void keepMany(void) {
  enum { Count = 300, Size = 8 << 20 };
  static char *volatile Kept[Count];
  for (unsigned I = 0; I < 2000; ++I) {
    char *New = malloc(Size);
    requireNew(New, Size, 0);
    for (int J = 0; J < Count; ++J)
      REQUIRE(labs((long)((uintptr_t)New - (uintptr_t)Kept[J])) >= Size);
    free(Kept[I * 2654435761U % Count] = New);
  }
}

static void allocateMost(void) {
  char *New = malloc(Most);
  requireNew(New, Most, 0);
  free(New);
}

static void mapMostNow(void) { mapMost(StaleCount); }

static void remapToMost(void) {
  void *Own = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE((Own = mremap(Own, 1, Most, MREMAP_MAYMOVE)) != MAP_FAILED);
  munmap(Own, Most);
}

static void *doNothing(void *Argument) { return Argument; }

static void startLargeThread(void) {
  pthread_t Thread;
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, Limit / 2);
  REQUIRE(pthread_create(&Thread, &Attributes, doNothing, NULL) == 0);
  pthread_join(Thread, NULL);
}

int main(int Argc, char **Argv) {
  (void)Argv;
  // A mapping can get the addresses of an object that is older than the limit.
  const int Older = Argc > 1;
  if (Older) {
    char *Old = malloc(Most);
    keepPointer(Old, Most);
    free(Old);
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){Limit, Limit}) == 0);
  }

  for (int I = 0; I < 4; ++I) {
    char *New = malloc(Most);
    requireNew(New, Most, 0);
    keepPointer(New, Most);
    free(New);
    mapMost(Older);
  }

  char *Growing = malloc(Most / 2);
  *Growing = 1;
  keepPointer(Growing, Most / 2);
  char *Grown = realloc(Growing, Most);
  requireNew(Grown, Most, 0);
  REQUIRE(*Grown == 1);
  free(Grown);

  // This is enough for the search for addresses to start again.
  for (int I = 0; I < 100; ++I) {
    char *New = malloc(Most);
    requireNew(New, Most, 0);
    free(New);
  }

  keepMany();

  void **List = NULL;
  for (size_t Total = 0; Total < Limit / 2; Total += 30000) {
    void **New = (void **)malloc(30000);
    *New = (void *)List;
    List = New;
  }
  for (void **Next; List; List = Next) {
    Next = (void **)*List;
    free((void *)List);
  }
  mapMost(Older);

  // These are small, and the program still points to each.
  static char *volatile Kept[Limit / 2 / 30000];
  void (*const Requests[])(void) = {mapMostNow, remapToMost, allocateMost,
                                    startLargeThread};
  for (int Round = 0; Round < 4; ++Round) {
    for (size_t I = 0; I < sizeof(Kept) / sizeof(*Kept); ++I)
      REQUIRE(Kept[I] = malloc(30000));
    for (size_t I = 0; I < sizeof(Kept) / sizeof(*Kept); ++I)
      free(Kept[I]);
    Requests[Round]();
  }

  say("all have fitted");
  return *Stale[0].Start;
}
