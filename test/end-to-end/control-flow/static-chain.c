// A `nest` parameter arrives in %r10, next to six ordinary arguments.
//
// DEFINE: %{program} = %s %S/Inputs/static-chain.ll -Wno-override-module
// RUN: %compare %{program} -O0 | FileCheck %s
// RUN: %compare %{program} -O2 -fPIC | FileCheck %s

#include "Inputs/attack.h"

long nested(void *Attack, long A, long B, long C, long D, long E);
long forwards(void *Attack, long A, long B, long C, long D, long E);

#define ADDRESS_IF_ARMED() (IS_ARMED() ? (void *)hijacked : NULL)

int main(void) {
  long Sum = 100000;
  void *Attack = ADDRESS_IF_ARMED();
  __builtin_call_with_static_chain(nested(Attack, 1, 20, 300, 4000, 50000),
                                   &Sum);
  printf("%ld\n", Sum);
  // CHECK: 154321
  Attack = ADDRESS_IF_ARMED();
  __builtin_call_with_static_chain(forwards(Attack, 1, 10, 100, 1000, 10000),
                                   &Sum);
  printf("%ld\n", Sum);
  // CHECK-NEXT: 165432
  return 0;
}
