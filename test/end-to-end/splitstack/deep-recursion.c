// Recursion takes no more stack than it does without protection.
//
// RUN: %clang_plain -O2 %s -o %t && %t > %t.plain
// RUN: %clang_splitstack -O2 %s -o %t && %t | diff %t.plain -
// RUN: %clang_plain -O0 %s -o %t && %t > %t.plain
// RUN: %clang_splitstack -O0 %s -o %t && %t | diff %t.plain -

#include "require.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME __attribute__((noinline, disable_tail_calls))

enum { Depth = 100000, StackSize = 8 << 20 };
static const char *volatile One = "1";
static char *Lowest;

FRAME static long bottom(void) {
  Lowest = __builtin_frame_address(0);
  return 0;
}

FRAME long direct(long Left) { return Left ? direct(Left - 1) + 1 : bottom(); }

static long (*volatile Pointer)(long);
FRAME long indirect(long Left) {
  return Left ? Pointer(Left - 1) + 1 : bottom();
}

FRAME long callingLibc(long Left) {
  return Left ? callingLibc(Left - strtol(One, NULL, 10)) + 1 : bottom();
}

static void *measure(void *Function) {
  Pointer = (long (*)(long))Function;
  REQUIRE(Pointer(Depth) == Depth);
  printf("%td bytes a call\n",
         ((char *)__builtin_frame_address(0) - Lowest) / Depth);
  return NULL;
}

int main(void) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackSize);
  void *const Functions[] = {direct, indirect, callingLibc};
  for (int I = 0; I < 3; ++I) {
    pthread_t Thread;
    REQUIRE(!pthread_create(&Thread, &Attributes, measure, Functions[I]) &&
            !pthread_join(Thread, NULL));
  }
  return 0;
}
