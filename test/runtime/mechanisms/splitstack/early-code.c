// Protected code works before the runtime starts: in resolvers, in the malloc
// that the loader calls, in the options hook, and in .preinit_array.
//
// RUN: %clang_plain -O2 %s -o %t && %run HIJACK=1 %t | FileCheck %s --check-prefix=PLAIN
// PLAIN: HIJACKED
//
// DEFINE: %{check} = %run HIJACK=1 %t | FileCheck %s --implicit-check-not=HIJACKED
// RUN: %clang_splitstack -O2 %s -o %t && %{check}
// RUN: %clang_splitstack -O0 -no-pie %s -shared-libsan -Wl,-z,now -o %t && %{check}
// RUN: %clang_splitstack -O2 %isolate -fsanitize=xom %s -fuse-ld=lld -o %t && %{check}
// RUN: %clang_splitstack -O2 %isolate -fPIC -c %s -o %t.o
// RUN: %clang_splitstack %t.o -static -o %t && %{check}
// RUN: %clang_splitstack %t.o -static-pie -o %t && %{check}
// RUN: %clang_splitstack %t.o -static-pie -fuse-ld=lld -o %t && %{check}
// CHECK: works
// CHECK: works
// CHECK: EXITED WITH 0

#include "Inputs/split.h"

static int Calls;

NOINLINE static void countCall(void) { Calls += descend(2) == 2; }

void *__libc_calloc(size_t Count, size_t Size);

// Static glibc has its own in the same object as the function above.
__attribute__((weak)) void *calloc(size_t Count, size_t Size) {
  return descend(1) == 1 ? __libc_calloc(Count, Size) : NULL;
}

const char *__backstop_default_options(void) {
  return descend(1) == 1 ? "symbolize=0" : "";
}

static int answer(void) { return 42; }
int (*resolveAnswer(void))(void) {
  countCall();
  return answer;
}
static int resolved(void) __attribute__((ifunc("resolveAnswer")));

static void preinit(void) {
  runThread(exerciseThread, NULL);
  countCall();
}

__attribute__((section(".preinit_array"),
               used)) static void (*Preinit)(void) = preinit;

int main(void) {
  REQUIRE(Calls >= 2 && resolved() == 42);
  exercise();
}
