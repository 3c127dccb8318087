// The allocator reserves no wide range. A program can map at fixed addresses,
// even just ahead of the heap, which then grows around the mapping.
//
// RUN: %clang_heap -O1 -fno-builtin %s -o %t
// RUN: %heap %t

#include "../Inputs/exercise.h"

#include <sys/mman.h>

static Object mapAt(uintptr_t Address) {
  unsigned char *Start =
      mmap((void *)Address, 4 * KIB, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (Start == MAP_FAILED)
    return (Object){0};
  return (Object){memset(Start, 7, 4 * KIB), 4 * KIB, 7};
}

int main(void) {
  const uintptr_t Heap = (uintptr_t)create(100, 1).Start & -MIB;
  Object Own[128 + 16];
  int Taken = 0;
  for (uintptr_t I = 1; I < 128; ++I)
    Taken += !(Own[I] = mapAt(I << 40)).Start;
  // Something may lie at one of them by chance.
  REQUIRE(Taken <= 1);
  for (int I = 0; I < 16; ++I)
    Taken += !(Own[128 + I] = mapAt(Heap + (I + 1) * MIB)).Start;
  REQUIRE(Taken < 16);

  Object Many[1000];
  for (int I = 0; I < 1000; ++I)
    Many[I] = create(20000, I);
  for (int I = 0; I < 1000; ++I)
    destroy(Many[I]);
  for (int I = 1; I < 128 + 16; ++I)
    verify(Own[I]);
}
