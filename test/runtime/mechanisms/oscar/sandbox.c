// Where a sandbox refuses to alias memory, objects get private pages and stay
// protected. A fork works unless there are aliases from before the sandbox.
//
// RUN: %compile
// RUN: %oscar %t mremap late | FileCheck %s --check-prefixes=CHECK,LATE
// RUN: %oscar %t shared late | FileCheck %s --check-prefixes=CHECK,LATE
// RUN: %oscar:oscar_backend=remap %t mremap late | FileCheck %s --check-prefixes=CHECK,LATE
// RUN: %oscar %t mremap exec | FileCheck %s --check-prefixes=CHECK,EARLY
// RUN: %oscar %t shared exec | FileCheck %s --check-prefixes=CHECK,EARLY
// RUN: %oscar:oscar_backend=remap %t mremap exec | FileCheck %s --check-prefixes=CHECK,EARLY
// RUN: %run %t mremap late | FileCheck %s --check-prefix=CONTROL
//
// CHECK:      WARNING: Backstop: the system refuses to alias memory
// CHECK-NEXT: the heap works
// LATE-NEXT:  ERROR: Backstop: fork-failed: {{.*}}: operation not permitted
// LATE-NOT:   the child works
// EARLY-NEXT: the child works
// EARLY-NEXT: EXITED WITH 0
// CONTROL:    failed: faults(

#include "Inputs/sandbox.h"

static Object Objects[20000];

static void replaceAll(size_t Count, unsigned char Byte) {
  for (size_t I = 0; I < Count; ++I) {
    destroy(Objects[I]);
    REQUIRE(faults(Objects[I].Start));
    Objects[I] = create(16 + I % 500, Byte);
  }
}

int main(int Argc, char **Argv) {
  if (Argc == 3) {
    replaceAll(500, 1);
    if (is(Argv[1], "mremap"))
      filter(SYS_mremap, REFUSE);
    else
      filterIf(SYS_mmap, 3, MAP_SHARED, REFUSE);
    if (is(Argv[2], "exec"))
      execl(Argv[0], Argv[0], NULL);
  }
  replaceAll(LENGTH(Objects), 2);
  Object Large = create(MIB, 3);
  destroy((Object){realloc(Large.Start, 4 * MIB), MIB, 3});
  say("the heap works");

  pid_t Child = fork();
  if (Child == 0) {
    replaceAll(500, 4);
    say("the child works");
    _exit(0);
  }
  awaitSuccess(Child);
  replaceAll(500, 5);
}
