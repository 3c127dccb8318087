// If every address is still pointed to, or no scan can be made, allocations
// fail. The program can choose to be stopped instead.
//
// RUN: %compile
// DEFINE: %{small} = %oscar:oscar_arena_mb=64
// RUN: %{small}:oscar_at_limit=stop %t pointers | FileCheck %s -DWHY="all of them are in use or still pointed to"
// RUN: %{small}:oscar_at_limit=stop %t sandbox | FileCheck %s -DWHY="the threads cannot be listed"
// CHECK:      ERROR: Backstop: out-of-addresses: {{.*}}: [[WHY]]
// CHECK-NEXT: HINT: raise oscar_arena_mb. {{.*}}oscar_at_limit=continue
// CHECK:      KILLED BY SIGABRT
//
// RUN: %{small} %t pointers | FileCheck %s --check-prefix=CONTINUE
// CONTINUE:      WARNING: Backstop: allocations fail, because the heap has used up its addresses
// CONTINUE-NEXT: recovered
// CONTINUE-NEXT: EXITED WITH 0

#include "../Inputs/sandbox.h"

static void *volatile Freed[1000];

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (is(Argv[1], "sandbox"))
    filter(SYS_openat, REFUSE);
  size_t Count = 0;
  for (; (Freed[Count] = malloc(MIB)); ++Count) {
    REQUIRE(Count < 64);
    free(Freed[Count]);
  }
  REQUIRE(errno == ENOMEM);
  while (Count--) {
    REQUIRE(faults(Freed[Count]));
    Freed[Count] = NULL;
  }
  destroy(create(MIB, 1));
  say("recovered");
}
