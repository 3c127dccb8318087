// A small program can lock its memory without privilege, at the usual limit of
// 8 MiB, and go on allocating. What it has freed before does not count.
//
// REQUIRES: lock-8mb
// DEFINE: %{limited} = %no_lock_privilege prlimit --memlock=8388608 %heap
// RUN: %clang_heap -O1 -fno-builtin %s -o %t
// RUN: %{limited} %t
// RUN: %{limited} %t after-use

#include "../Inputs/exercise.h"

#include <sys/mman.h>

int main(int Argc, char **Argv) {
  const size_t Sizes[] = {24, 700, 3000, 20000};
  Object Kept[4];
  for (int I = 0; I < 4; ++I)
    Kept[I] = create(Sizes[I], 1);
  if (Argc > 1) {
    destroy(create(64 * MIB, 2));
    Object Many[500];
    for (int I = 0; I < 500; ++I)
      Many[I] = create(40 * KIB, 3);
    for (int I = 0; I < 500; ++I)
      destroy(Many[I]);
  }

  REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
  REQUIRE(procBytes("/proc/self/status", "\nVmLck:") > MIB);
  for (int I = 0; I < 2000; ++I) {
    destroy(Kept[I % 4]);
    Kept[I % 4] = create(Sizes[I % 4], I);
  }
  for (int I = 0; I < 20; ++I)
    destroy(create(MIB, I));
}
