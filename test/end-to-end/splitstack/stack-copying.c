// A scheduler that copies stacks moves the return stacks too, or is stopped
// before any task returns into another.
//
// DEFINE: %{copier} = %S/../../runtime/mechanisms/shadowstack/Inputs/copier.c
// DEFINE: %{unaware} = env UNAWARE=1 not --crash %t
// DEFINE: %{stopped} = FileCheck %s --implicit-check-not=wrong
// DEFINE: %{check} = %t same 3 && %t deeper 3 && %t shifted 3 && %t deeper 900 && \
// DEFINE:   %{unaware} same 3 2>&1 | %{stopped} && %{unaware} deeper 3 2>&1 | %{stopped} && \
// DEFINE:   %{unaware} shifted 3 2>&1 | %{stopped} && %{unaware} deeper 900 2>&1 | %{stopped}
//
// RUN: %clang_plain -O2 -fPIC -shared -I%root/runtime/include %{copier} -o %t.so
// RUN: %clang_plain -O2 %s %t.so -o %t && env UNAWARE=1 %t shifted 3
// RUN: %clang_splitstack -O2 %s %t.so -o %t && %{check}
// RUN: %clang_splitstack -O0 %isolate %s %t.so -o %t && %{check}
//
// The scheduler itself is protected, and calls swapcontext.
// RUN: %clang_splitstack -O2 %s %{copier} -o %t && %{check}
//
// CHECK: ERROR: Backstop: return-stack-replaced
// CHECK-NEXT: HINT: {{.*}}copies stacks{{.*}}__backstop_save_return_addresses

#include "../../runtime/mechanisms/shadowstack/Inputs/copier.h"
#include "require.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline, disable_tail_calls)) static

static const char *Mode;
static int Depth;

// These frames are the same in every task.
FRAME void wait(int Left) {
  if (Left)
    wait(Left - 1);
  else
    yield();
}

// Only the address to which this returns tells the tasks apart.
FRAME int waitAs(int Task) {
  wait(!strcmp(Mode, "same") || !Task ? Depth : Task);
  return Task;
}

#define TASK(Number)                                                           \
  FRAME void task##Number(void) {                                              \
    if (waitAs(Number) != (Number))                                            \
      fputs("wrong return\n", stderr), exit(1);                                \
  }
TASK(0)
TASK(1)
TASK(2)

// Enters protected code further down the stack in each task.
__attribute__((disable_sanitizer_instrumentation)) static void start(int Task) {
  volatile char Gap[!strcmp(Mode, "shifted") ? 1 + 32 * Task : 1];
  Gap[0] = 0;
  (Task == 0 ? task0 : Task == 1 ? task1 : task2)();
  (void)Gap[0];
}

int main(int Argc, char **Argv) {
  Mode = Argv[1];
  Depth = (int)strtol(Argv[2], NULL, 10);
  char *Stack = malloc(SharedSize);
  schedule(Stack, start);
  free(Stack);
  return 0;
}
