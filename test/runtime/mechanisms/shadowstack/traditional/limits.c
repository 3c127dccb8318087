// The layout needs neither %gs nor a large reservation, and threads give their
// share back.
//
// RUN: %clang_plain -O2 %s -o %t.plain && %hijacked %t.plain
// RUN: %clang_traditional -O2 %s -o %t
// RUN: %clang_plain %parent/Inputs/sandbox.c -o %t.sandbox
// RUN: %caught prlimit --as=64000000 --stack=8388608 %t 10000
// RUN: %caught %t.sandbox no-addresses %t
// RUN: %caught %t.sandbox no-commit %t
// RUN: %caught %t.sandbox refuse-gs %t
// RUN: %caught %t.sandbox no-getrandom %t
// RUN: %if unlimited-stack %{ %caught prlimit --as=200000000 --stack=unlimited %t %}
// RUN: %if lock-privilege %{ %caught %t 1 lock %}
// RUN: %if can-become-nobody %{ cp %t %t.setuid && chown 65534 %t.setuid && chmod u+s %t.setuid %}
// RUN: %if can-become-nobody %{ env BACKSTOP_OPTIONS=shadow_stack_kb=9999999 %caught prlimit --as=200000000 %t.setuid %}
//
// RUN: env BACKSTOP_OPTIONS=shadow_stack_kb=9999999 not --crash prlimit --as=200000000 %t 2>&1 | FileCheck %s
// CHECK: ERROR: Backstop: shadow-setup-failed: {{[0-9]+}} KiB of shadow stack cannot be mapped
// CHECK-NEXT: HINT: raise ulimit -v

#include "../Inputs/shadow.h"

// NOLINTNEXTLINE(readability-identifier-naming): no header declares it.
int arch_prctl(int Code, uintptr_t Address);

static void *work(void *Argument) { return descend(1) ? Argument : NULL; }

int main(int Argc, char **Argv) {
  REQUIRE(!segmentBase());
  int OwnsBase = !arch_prctl(ARCH_SET_GS, 0x1234000);
  if (Argc > 2)
    REQUIRE(!mlockall(MCL_CURRENT | MCL_FUTURE));

  runThread(work, NULL);
  long Size = statusField("VmSize:");
  for (long Left = Argc > 1 ? strtol(Argv[1], NULL, 10) : 1; Left; --Left)
    runThread(work, NULL);
  REQUIRE(statusField("VmSize:") < Size + 1024);

  REQUIRE(!OwnsBase || segmentBase() == 0x1234000);
  runThread(exerciseThread, NULL);
  return 0;
}
