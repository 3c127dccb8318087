// Under a limit on address space, a few survivors do not hold the addresses of
// the objects that were freed around them.
//
// RUN: %clang_heap -O1 -fno-builtin %s -o %t
// RUN: prlimit --as=67108864 %heap %t

#include "../Inputs/exercise.h"

static Object Survivors[1000];

int main(void) {
  for (int I = 0; I < 1000; ++I) {
    Survivors[I] = create(40, I);
    for (int J = 0; J < 60; ++J)
      destroy(create(40, J));
  }
  pid_t Child = fork();
  for (int I = 0; I < 1000; ++I)
    destroy(Survivors[I]);
  if (Child != 0)
    awaitSuccess(Child);
}
