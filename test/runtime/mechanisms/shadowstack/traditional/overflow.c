// By default the shadow holds as many frames as the stack can. A smaller one is
// used to its end, and then reports.
//
// RUN: %clang_traditional -O2 %s -o %t.inline && %clang_traditional -O0 %s -o %t.stubs
// RUN: prlimit --stack=8388608 %t.inline 500000
// DEFINE: %{small} = env BACKSTOP_OPTIONS=shadow_stack_kb=16
// RUN: %{small} %t.inline 1000 && %{small} %t.stubs 1000
// RUN: %{small} not --crash %t.inline 1100 2>&1 | FileCheck %s
// RUN: %{small} not --crash %t.stubs 1100 2>&1 | FileCheck %s
// CHECK: ERROR: Backstop: shadow-stack-overflow: this thread has more than 10{{[0-9][0-9]}} protected frames
// CHECK-NEXT: HINT: {{.*}} raise shadow_stack_kb
//
// It lies between guard pages, at a random place, and out of core dumps.
// RUN: %{small} %no_aslr %t.inline > %t.out && FileCheck %s --check-prefix=MAPS < %t.out
// RUN: %{small} %no_aslr %t.inline > %t.again && not cmp %t.out %t.again
// MAPS:      -[[#%x,START:]] ---p
// MAPS-NEXT: VmFlags
// MAPS-NEXT: [[#START]]-[[#%x,START+0x4000]] rw-p
// MAPS-NEXT: VmFlags: {{.*}} dd
// MAPS-NEXT: [[#START+0x4000]]-{{.*}} ---p

#include "../Inputs/exercise.h"

static volatile long Left;
static void recurse(void);
static void (*volatile Next)(void) = recurse;

// Optimised, it has the smallest frame that there is.
__attribute__((disable_tail_calls)) static void recurse(void) {
  if (--Left)
    Next();
}

int main(int Argc, char **Argv) {
  for (int Round = 0; Argc > 1 && Round < 3; ++Round) {
    Left = strtol(Argv[1], NULL, 10);
    Next();
  }
  FILE *Maps = fopen("/proc/self/smaps", "r");
  REQUIRE(Maps);
  for (char Line[512]; Argc == 1 && fgets(Line, sizeof(Line), Maps);)
    if (strchr(Line, '-') || strstr(Line, "VmFlags"))
      fputs(Line, stdout);
  fclose(Maps);
  return 0;
}
