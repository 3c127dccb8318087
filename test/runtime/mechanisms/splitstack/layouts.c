// The split stack runs in a whole mirror and in a sparse one, isolated or not.
//
// REQUIRES: personality, unlimited-stack
// RUN: %clang_splitstack -O2 %s -o %t
// RUN: %clang_splitstack -O2 %isolate %s -o %t.isolated
// DEFINE: %{verbose} = %run BACKSTOP_OPTIONS=verbosity=1
// RUN: %{verbose} %t | FileCheck %s -DLAYOUT=whole
// RUN: %{verbose} setarch -L %t | FileCheck %s -DLAYOUT=sparse
// RUN: %{verbose} prlimit --as=2000000000 %t | FileCheck %s -DLAYOUT=sparse
// RUN: %{verbose} setarch -L %t.isolated | FileCheck %s -DLAYOUT=sparse
// RUN: %{verbose} prlimit --as=2000000000 %t.isolated | FileCheck %s -DLAYOUT=sparse
// CHECK: shadow mirror: [[LAYOUT]]
// CHECK: works
// CHECK: EXITED WITH 0
//
// Under a huge stack limit an isolated PIE starts again, once, so that its
// libraries lie above the mirror.
// DEFINE: %{huge} = prlimit --stack=unlimited
// RUN: %{verbose} %{huge} %t.isolated | FileCheck %s --check-prefix=RESTART
// RUN: %clang_splitstack -O2 %isolate -fsanitize=xom %s -o %t.both
// RUN: %{verbose} %{huge} setarch -R %t.both | FileCheck %s --check-prefix=RESTART
// RESTART: executing the program again
// RESTART-NOT: executing
// RESTART: libraries above
// RESTART: EXITED WITH 0
//
// Without that it still works, wherever the mirror falls.
// RUN: %run BACKSTOP_OPTIONS=xom_reexec=0:verbosity=1 %{huge} %t.isolated | \
// RUN:   FileCheck %s --check-prefix=SLOW --implicit-check-not=executing
// SLOW: works
// SLOW: EXITED WITH 0

#include "Inputs/split.h"

static bool isInMirror(const volatile void *Address) {
  return __backstop_splitstack_is_in_mirror_v1((uintptr_t)Address);
}

// Data may lie between the mirror's pieces.
static void *classify(void *Argument) {
  static char Global;
  char Local = 0;
  void *Heap = malloc(1);
  REQUIRE(isInMirror(slotOf(&Local)));
  REQUIRE(!isInMirror(&Local) && !isInMirror(&Global) && !isInMirror(Heap) &&
          !isInMirror(stdout) && !isInMirror(NULL));
  free(Heap);
  exercise();
  return Argument;
}

int main(void) {
  classify(NULL);
  runThread(classify, NULL);
  puts((char *)stdout > slotOf(NULL) ? "libraries above" : "libraries below");
}
