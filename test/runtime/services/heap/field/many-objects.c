// Millions of live objects, and the holes left by freeing every other one, fit
// in the default vm.max_map_count, however high this machine has set it.
// Oscar, which makes a system call for each, gets only one million.
//
// HEAPS: preloaded && !mapping-per-hole
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t %if oscar %{ 1000000 %} %else %{ 3000000 %} 24
// RUN: %heap %t 100000 5000

#include "../Inputs/exercise.h"

// The default is 65530, and the program needs some for itself.
enum { MaxMappings = 60000 };

static size_t **Objects;
static size_t Count, Size;

static void allocateEvery(size_t Step) {
  for (size_t I = 0; I < Count; I += Step) {
    REQUIRE(Objects[I] = malloc(Size));
    *Objects[I] = I;
  }
  REQUIRE(countMappings() < MaxMappings);
}

static void freeEveryOther(size_t First) {
  for (size_t I = First; I < Count; I += 2) {
    REQUIRE(*Objects[I] == I);
    free(Objects[I]);
  }
  REQUIRE(countMappings() < MaxMappings);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  Count = strtoul(Argv[1], NULL, 0);
  Size = strtoul(Argv[2], NULL, 0);
  REQUIRE(Objects = (size_t **)calloc(Count, sizeof(*Objects)));

  allocateEvery(1);
  freeEveryOther(0);
  joinThread(startThread(churnBriefly, NULL));
  allocateEvery(2);
  freeEveryOther(1);
  freeEveryOther(0);
}
