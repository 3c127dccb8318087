// The first call through a PLT entry runs the dynamic linker, which overwrites
// %r10 and %r11, and may end in another module's function of the same name.
//
// DEFINE: %{program} = %s --library=%S/Inputs/lazy-library.c
// RUN: %compare %{program} -O0 | FileCheck %s
// RUN: %compare %{program} -O2 | FileCheck %s
// RUN: %compare %{program} -O2 -mtls-dialect=gnu2 | FileCheck %s

#include "Inputs/attack.h"

long callsLeaf(long X);
long tailCalls(long X);
long callsInterposed(void);
long usesThreadLocal(long X);

long interposed(ReturnSlot Callers) {
  ATTACK_SLOT(Callers);
  return 40;
}

SUBJECT static long intoLibrary(long X) {
  X = callsLeaf(X);
  ATTACK();
  return tailCalls(X);
}

int main(void) {
  for (int Round = 0; Round < 2; ++Round)
    printf("%ld %ld %ld\n", intoLibrary(1), callsInterposed(),
           usesThreadLocal(1));
  // CHECK:      24 41 6
  // CHECK-NEXT: 24 41 7
  return 0;
}
