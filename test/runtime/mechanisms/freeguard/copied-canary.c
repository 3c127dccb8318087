// An overflow is found even if it copies the canary of another object, of any
// size and at any distance that a few allocations leave.
//
// RUN: %compile
// RUN: %fg %t | FileCheck %s -DFOUND=24
// RUN: %run %t | FileCheck %s -DFOUND=0
// CHECK: [[FOUND]] of 24 stopped

#include "Inputs/probe.h"

enum { Count = 40, Reach = 16 };

static void copyTooMuch(size_t Size, size_t Distance) {
  uintptr_t Starts[Count];
  for (int I = 0; I < Count; ++I)
    Starts[I] = (uintptr_t)create(Size, 1).Start;
  qsort(Starts, Count, sizeof(*Starts), compareAddresses);
  // Slots lie as close as these objects do, except around a guard.
  size_t Best = 0;
  for (size_t I = 0; I + Distance < Count; ++I)
    if (Starts[I + Distance] - Starts[I] <
        Starts[Best + Distance] - Starts[Best])
      Best = I;
  memcpy((void *)Starts[Best], (void *)Starts[Best + Distance], Size + 1);
  free((void *)Starts[Best]);
}

int main(void) {
  int Stopped = 0;
  for (size_t Size = 25; Size < 33; ++Size) {
    for (size_t Distance = 1; Distance < Reach; Distance *= 3) {
      const pid_t Child = fork();
      if (Child == 0) {
        close(STDERR_FILENO);
        copyTooMuch(Size, Distance);
        _exit(0);
      }
      int Status;
      REQUIRE(waitpid(Child, &Status, 0) == Child);
      Stopped += Status != 0;
    }
  }
  printf("%d of 24 stopped\n", Stopped);
}
