// Protected code works before the runtime starts, and is protected from the
// first constructor on.
//
// RUN: %clang_plain -O2 %s -o %t && %hijacked %t
// RUN: %clang_shadowstack -O2 %s -o %t && %caught %t
// RUN: %clang_shadowstack -O0 -fPIC %s -Wl,-z,now -o %t && %caught %t
//
// A thread that is started before the runtime, as only a hand-made link allows.
// RUN: %clang_shadowstack -O2 -c %s -DEARLY_THREAD -o %t.o
// RUN: %clang_plain %t.o -o %t -L%build/lib/backstop -Wl,--whole-archive \
// RUN:   -l:libbackstop-rt.a -lbackstop-dynamic-exe -Wl,--no-whole-archive -lbackstop-module
// RUN: %caught %t | FileCheck %s
// CHECK: WARNING: Backstop: threads that were started from .preinit_array are not protected
//
// Static programs run resolvers before they have thread-local storage.
// RUN: %clang_shadowstack -O0 -fPIC -c %s -o %t.O0.o
// RUN: %clang_shadowstack -O2 -fPIC -c %s -o %t.O2.o
// RUN: %clang_shadowstack %t.O0.o -static -o %t && %caught %t
// RUN: %clang_shadowstack %t.O2.o -static -fuse-ld=lld -o %t && %caught %t
// RUN: %clang_shadowstack %t.O2.o -static-pie -o %t && %caught %t
// RUN: %clang_shadowstack %t.O0.o -static-pie -fuse-ld=lld -o %t && %caught %t

#include "Inputs/exercise.h"

static int Calls;

__attribute__((noinline, visibility("hidden"))) void countCall(void) {
  Calls += descend(2) == 2;
}

static int answer(void) { return 42; }
int (*resolveAnswer(void))(void) {
  countCall();
  return answer;
}
static int resolved(void) __attribute__((ifunc("resolveAnswer")));

__attribute__((target_clones("avx2", "default"))) static int cloned(int Depth) {
  return descend(Depth) + 1;
}

#ifdef EARLY_THREAD
static void *countInThread(void *Argument) {
  countCall();
  return Argument;
}
#endif

static void preinit(void) {
#ifdef EARLY_THREAD
  runThread(countInThread, NULL);
#endif
  countCall();
}

__attribute__((section(".preinit_array"),
               used)) static void (*Preinit)(void) = preinit;

__attribute__((constructor(101))) static void construct(void) {
  REQUIRE(Calls >= 2 && resolved() == 42 && cloned(3) == 4);
  exercise();
}

int main(void) { return 0; }
