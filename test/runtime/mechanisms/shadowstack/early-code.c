// Protected code works before the runtime starts: in resolvers, in the malloc
// that the loader calls, in the options hook, and in .preinit_array.
//
// DEFINE: %{protect} = %clang_shadowstack -fno-sanitize-shadowstack-elide
// RUN: %clang_plain -O2 %s -o %t && %hijacked %t
// RUN: %{protect} -O2 %s -o %t && %caught %t
// RUN: %{protect} -O0 -fPIC %s -Wl,-z,now -o %t && %caught %t
//
// With this order of linking, a thread is started before the runtime is, from
// a protected frame that then has to survive the move to the mirror.
// RUN: %{protect} -O2 -c %s -DEARLY_THREAD -o %t.o
// RUN: %clang_plain %t.o -o %t -L%build/lib/backstop -Wl,--whole-archive \
// RUN:   -l:libbackstop-rt.a -l:libbackstop-dynamic-exe.o -Wl,--no-whole-archive -lbackstop-module
// RUN: %caught %t
//
// A hijack in a resolver is stopped too.
// RUN: %clang_plain -O2 %s -DEARLY_HIJACK -o %t && %t | FileCheck %s
// RUN: %{protect} -O2 %s -DEARLY_HIJACK -o %t && not --crash %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STOPPED --implicit-check-not=HIJACKED
// CHECK: HIJACKED
// STOPPED: return-address-mismatch
//
// Static programs run resolvers before they have thread-local storage.
// RUN: %{protect} -O0 -fPIC -c %s -o %t.O0.o
// RUN: %{protect} -O2 -fPIC -c %s -o %t.O2.o
// RUN: %{protect} %t.O0.o -static -o %t && %caught %t
// RUN: %{protect} %t.O2.o -static -fuse-ld=lld -o %t && %caught %t
// RUN: %{protect} %t.O2.o -static-pie -o %t && %caught %t
// RUN: %{protect} %t.O0.o -static-pie -fuse-ld=lld -o %t && %caught %t

#include "Inputs/exercise.h"

static int Calls;

__attribute__((noinline, visibility("hidden"))) void countCall(void) {
  Calls += descend(2) == 2;
}

void *__libc_calloc(size_t Count, size_t Size);

// Static glibc has its own in the same object as the function above.
__attribute__((weak)) void *calloc(size_t Count, size_t Size) {
  return descend(1) == 1 ? __libc_calloc(Count, Size) : NULL;
}

#ifndef EARLY_HIJACK
const char *__backstop_default_options(void) {
  return descend(1) == 1 ? "symbolize=0" : "";
}
#endif

static int answer(void) { return 42; }
int (*resolveAnswer(void))(void) {
  countCall();
#ifdef EARLY_HIJACK
  hijack();
#endif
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
