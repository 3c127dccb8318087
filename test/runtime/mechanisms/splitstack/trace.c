// Reports show whole stacks: through protected frames of each kind, through
// libc and back, and without the routines in between.
//
// RUN: %clang_splitstack -O2 -g %isolate -fsanitize=xom -fsanitize-xom-enforce=checks %s -o %t
// DEFINE: %{trace} = %run BACKSTOP_OPTIONS=symbolize=1 %t
// RUN: %{trace} load | FileCheck %s -DKIND=return-stack-access
// RUN: %{trace} format | FileCheck %s -DKIND=return-stack-access
// RUN: %{trace} load code | FileCheck %s -DKIND=code-read
// RUN: %{trace} format code | FileCheck %s -DKIND=code-read
// RUN: %if pkeys %{ %clang_splitstack -O0 -g -fsanitize=xom -fsanitize-xom-enforce=pkeys %s -o %t %}
// RUN: %if pkeys %{ %{trace} load code | FileCheck %s -DKIND=code-read %}
// RUN: %if pkeys %{ %{trace} assembly code | FileCheck %s -DKIND=code-read %}
// CHECK: ERROR: Backstop: [[KIND]]
// CHECK: #0 {{.*}} in touch
// CHECK-NEXT: #1 {{.*}} in withAlloca
// CHECK-NEXT: #2 {{.*}} in anchored
// CHECK-NEXT: #3 {{.*}} in withCleanup
// CHECK-NEXT: #4 {{.*}} in compare
// CHECK-NOT: __backstop
// CHECK: in sort
// CHECK-NEXT: in main
// CHECK-NEXT: libc
// CHECK: in _start
//
// A read that recovery lets pass is not reported again by the key.
// RUN: %clang_splitstack -O2 -fsanitize=xom -fsanitize-recover=xom %s -o %t
// RUN: %run %t load code | FileCheck %s --check-prefix=ONCE --implicit-check-not=ERROR
// RUN: %run %t format code | FileCheck %s --check-prefix=ONCE --implicit-check-not=ERROR
// ONCE: ERROR: Backstop: code-read
// ONCE: CONTINUING
// ONCE: EXITED WITH 0

#include "Inputs/split.h"

#include <pthread.h>
#include <setjmp.h>

static const char *volatile Target;
static const char *How;
static volatile int Sink;

NOINLINE static void touch(void) {
  char Text[4];
  if (is(How, "load"))
    Sink = (unsigned char)*Target;
  else if (is(How, "assembly"))
    asm volatile("cmpb $0, (%0)" : : "r"(Target) : "memory");
  else
    Sink = snprintf(Text, sizeof(Text), "%.2s", Target);
}

NOINLINE static void withAlloca(size_t Size) {
  volatile char Buffer[Size];
  Buffer[0] = 0;
  touch();
}

NOINLINE static void anchored(void) {
  jmp_buf Unused;
  if (!setjmp(Unused))
    withAlloca(strlen(How));
}

NOINLINE static void withCleanup(void) {
  pthread_cleanup_push(free, NULL);
  anchored();
  pthread_cleanup_pop(0);
}

NOINLINE static int compare(const void *A, const void *B) {
  withCleanup();
  return *(const int *)A - *(const int *)B;
}

NOINLINE static void sort(void) {
  int Values[] = {2, 1};
  qsort(Values, 2, sizeof(*Values), compare);
}

NOINLINE int main(int Argc, char **Argv) {
  How = Argv[1];
  Target = Argc > 2 ? (const char *)sort : slotOf(&Argc);
  sort();
}
