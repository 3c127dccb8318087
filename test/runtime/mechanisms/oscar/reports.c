// What the reports say.
//
// RUN: %compile -g -O0
// DEFINE: %{named} = %oscar:symbolize=1
// RUN: %{named} %t read 24 | FileCheck %s --check-prefixes=CHECK,STALE,BARE -DHOW=READ -DSIZE=24
// RUN: %{named}:oscar_history=10 %t write 24 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STALE,PAST -DHOW=WRITE -DSIZE=24
// RUN: %{named}:oscar_history=10:oscar_backend=remap %t read 3000000 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STALE,PAST -DHOW=READ -DSIZE=3000000
// RUN: %{named}:oscar_history=10 %t free 24 | FileCheck %s --check-prefixes=CHECK,TWICE,PAST
//
// CHECK:      object [[OBJECT:0x[0-9a-f]+]], field [[FIELD:0x[0-9a-f]+]]
// STALE:      ERROR: Backstop: heap-use-after-free on address [[FIELD]] at pc
// STALE-NEXT: [[HOW]] 8 bytes into the [[SIZE]]-byte object at [[OBJECT]] after its free, in thread T0
// TWICE:      ERROR: Backstop: double-free on address [[OBJECT]] at pc
// TWICE-NEXT: second free of the 24-byte object at [[OBJECT]] in thread T0
// CHECK-NEXT: #0 {{.*}} in misuse {{.*}}reports.c:
// CHECK-NEXT: #1 {{.*}} in main {{.*}}reports.c:
// BARE-NOT:   freed by
// BARE:       HINT: {{.*}}oscar_history=
// PAST:       freed by thread T{{[1-9][0-9]*}} here:
// PAST-NEXT:  #0 {{.*}} in release {{.*}}reports.c:
// PAST:       previously allocated by thread T0 here:
// PAST-NEXT:  #0 {{.*}} in acquire {{.*}}reports.c:
// PAST-NEXT:  #1 {{.*}} in main {{.*}}reports.c:
// CHECK:      SUMMARY: Backstop: {{.*}} in misuse
// CHECK:      KILLED BY SIGABRT
//
// A large object's record goes at once, and the history keeps only the latest.
// RUN: %oscar %t write 3000000 | FileCheck %s --check-prefix=UNKNOWN
// RUN: %oscar:oscar_history=1 %t write 3000000 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN:     ERROR: Backstop: heap-use-after-free
// UNKNOWN:     WRITE of freed memory in thread T0
// UNKNOWN-NOT: freed by
//
// RUN: %oscar %t inside 24 | FileCheck %s --check-prefix=INSIDE
// INSIDE: ERROR: Backstop: invalid-free
// INSIDE: free of an address 8 bytes into the 24-byte object
//
// RUN: %run %t read 24 | FileCheck %s --check-prefix=CONTROL
// RUN: %run %t write 24 | FileCheck %s --check-prefix=CONTROL
// CONTROL: survived

#include "Inputs/probe.h"

static char *acquire(size_t Size) { return malloc(Size); }

static void *release(void *Object) {
  free(Object);
  return NULL;
}

static void misuse(const char *How, char *Object) {
  if (is(How, "free"))
    free(Object);
  else if (is(How, "write"))
    Object[8] = 1;
  else
    printf("%d\n", Object[8]);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 3);
  char *Object = acquire(strtoul(Argv[2], NULL, 0));
  dprintf(STDOUT_FILENO, "object %p, field %p\n", Object, Object + 8);
  if (is(Argv[1], "inside"))
    free(Object + 8);
  joinThread(startThread(release, Object));
  free(malloc(100));
  misuse(Argv[1], Object);
  say("survived");
  _exit(0);
}
