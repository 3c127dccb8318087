// A daemon closes every descriptor and opens files of its own under the same
// numbers. The heap still grows, shrinks and forks, and leaves those files alone.
//
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t

#define _GNU_SOURCE
#include "../Inputs/exercise.h"

#include <sys/mman.h>
#include <sys/stat.h>

enum { Count = 5000, Files = 64 };

static Object Objects[Count];

static void createAll(uint64_t Seed) {
  for (int I = 0; I < Count; ++I)
    Objects[I] = createRandom(&Seed);
}

static void destroyAll(void) {
  for (int I = 0; I < Count; ++I)
    destroy(Objects[I]);
}

static void useHeap(uint64_t Seed) {
  pid_t Child = fork();
  if (Child != 0)
    awaitSuccess(Child);
  destroyAll();
  createAll(Seed + (Child == 0));
  joinThread(startThread(churnBriefly, NULL));
  if (Child == 0)
    _exit(0);
}

int main(void) {
  createAll(0);
  closefrom(0);
  useHeap(10);

  closefrom(0);
  for (int File = 0; File < Files; ++File)
    REQUIRE(memfd_create("own", 0) == File);
  useHeap(20);
  destroyAll();
  for (int File = 0; File < Files; ++File) {
    struct stat Status;
    REQUIRE(fstat(File, &Status) == 0 && Status.st_size == 0);
  }
}
