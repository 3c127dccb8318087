// Whoever sets a limit on address space, and whenever, the allocator leaves
// nine tenths of it to the program's own mappings and to large objects. Small
// objects get what their guards, canaries and pages of their own leave.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: prlimit --as=268435456 %heap %t before
// RUN: %heap %t itself
// RUN: %heap %t child
// RUN: prlimit --as=268435456 %heap %t threads

#include "../Inputs/exercise.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum { Limit = 256 << 20, Threads = 4 };

static void requireShare(const char *What, size_t Bytes, size_t Percent) {
  fprintf(stderr, "%s: %zu%%\n", What, Bytes * 100 / Limit);
  REQUIRE(Bytes * 100 / Limit >= Percent);
}

static void requireRoomForMapping(void) {
  void *Own =
      mmap(NULL, Limit / 10 * 9, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(Own != MAP_FAILED && munmap(Own, Limit / 10 * 9) == 0);
}

// Allocates up to Most bytes, frees them again, and returns how many it were.
static size_t fill(size_t Size, size_t Most, pthread_barrier_t *Full) {
  void *List = NULL;
  size_t Total = 0;
  for (void **New; Total < Most && (New = (void **)malloc(Size));
       Total += Size) {
    *New = List;
    List = (void *)New;
  }
  if (Full)
    pthread_barrier_wait(Full);
  for (void *Next; List; List = Next) {
    Next = *(void **)List;
    free(List);
  }
  return Total;
}

static pthread_barrier_t Barrier;
static size_t ThreadsTotal;

static void *fillAndStay(void *Size) {
  pthread_barrier_wait(&Barrier);
  __atomic_fetch_add(&ThreadsTotal, fill((size_t)Size, Limit, &Barrier),
                     __ATOMIC_RELAXED);
  pthread_barrier_wait(&Barrier);
  pause();
  return NULL;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (strcmp(Argv[1], "threads") == 0) {
    pthread_barrier_init(&Barrier, NULL, Threads + 1);
    for (int I = 0; I < Threads; ++I)
      startThread(fillAndStay, (void *)(32 * KIB - 16));
    for (int I = 0; I < 3; ++I)
      pthread_barrier_wait(&Barrier);
    requireShare("threads", ThreadsTotal, 75);
    // The threads still run, and must not keep what they have freed.
    requireShare("after them", fill(2 * MIB, Limit, NULL), 90);
    return 0;
  }

  if (strcmp(Argv[1], "before") != 0) {
    // What has been freed before the limit is set must not count against it.
    fill(16 * MIB, 4 * (size_t)Limit, NULL);
    fill(100 * KIB, Limit, NULL);
    if (strcmp(Argv[1], "child") == 0) {
      pid_t Child = fork();
      if (Child != 0)
        return awaitSuccess(Child), 0;
    }
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){Limit, Limit}) == 0);
  }
  requireRoomForMapping();
  REQUIRE(fill(Limit / 10 * 9, 1, NULL));
  requireRoomForMapping();
  requireShare("large", fill(MIB + 16, Limit, NULL), 90);
  for (int Round = 0; Round < 2; ++Round) {
    requireShare("small", fill(32 * KIB - 16, Limit, NULL), 80);
    REQUIRE(fill(Limit / 10 * 9, 1, NULL));
  }
}
