// A second thread keeps writing over the place of a return address. It gets past
// the shadow stack, which saves the address after the call has exposed it. In a
// hundred million calls, direct and indirect, it never gets past the split stack.
//
// RUN: %clang_plain -O2 -I%build/include %s -o %t && %t | FileCheck %s --check-prefix=LOST
// RUN: %clang_shadowstack -O2 -fsanitize-shadowstack-epilogue=overwrite \
// RUN:   -fsanitize-shadowstack-return=jump %s -o %t && %t | FileCheck %s --check-prefix=LOST
// RUN: %clang_splitstack -O2 %s -o %t && %t | FileCheck %s
// LOST: HIJACKED
// CHECK: 100000000 calls, and the place was overwritten

#include "hijack.h"

#include <pthread.h>
#include <stdio.h>

void *volatile *ownSlot(void) __asm__("llvm.addressofreturnaddress.p0");

static void *volatile *volatile Place;
static volatile int Started;

static void *attacker(void *Unused) {
  while (!Place)
    ;
  for (void *volatile *Target = Place;; Started = 1)
    *Target = (void *)hijacked;
  return Unused;
}

__attribute__((noinline)) int victim(int Publish) {
  if (Publish)
    Place = ownSlot();
  __asm__ volatile("" ::: "memory");
  return 1;
}
static int (*volatile Indirect)(int) = victim;

int main(void) {
  pthread_t Thread;
  if (pthread_create(&Thread, NULL, attacker, NULL))
    return 1;
  long Calls = victim(1);
  while (!Started)
    ;
  for (Calls = 0; Calls < 100000000;)
    Calls += victim(0) + Indirect(0);
  int WasHit = *Place == (void *)hijacked;
  // Any later call that leaves protected code would use the same place.
  volatile char *Deeper = __builtin_alloca(Calls / 100000);
  *Deeper = 0;
  printf("%ld calls, and the place was %s\n", Calls,
         WasHit ? "overwritten" : "missed");
  fflush(stdout);
  _exit(0);
}
