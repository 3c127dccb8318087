// Without guard markers, holes among live objects use up vm.max_map_count.
//
// REQUIRES: default-map-count
// RUN: %compile
// RUN: %oscar:heap_guard_markers=0 %t | FileCheck %s --check-prefixes=CHECK,STOP
// RUN: %oscar:oscar_backend=remap %t | FileCheck %s --check-prefixes=CHECK,STOP
// RUN: %oscar:heap_guard_markers=0:oscar_at_limit=continue %t \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LESS
// RUN: %oscar:oscar_backend=remap:oscar_at_limit=continue %t \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FAIL
// RUN: %if shared-markers %{ %oscar %t | FileCheck %s --check-prefix=MARKERS %}
//
// CHECK:     WARNING: Backstop: the heap is nearing vm.max_map_count, which is 65530;
// CHECK-SAME: sysctl -w vm.max_map_count=
// STOP-SAME: the program will be stopped
// STOP-NEXT: ERROR: Backstop: too-many-mappings: {{.*}} vm.max_map_count
// STOP-NEXT: HINT: {{.*}}oscar_at_limit=continue
// STOP:      KILLED BY SIGABRT
// LESS-SAME: some freed objects stay accessible
// LESS-NEXT: with holes: {{[1-9][0-9]*}} accessible
// LESS-NEXT: in the end: 0 accessible
// LESS-NEXT: EXITED WITH 0
// FAIL-SAME: allocations will fail
// FAIL-NEXT: WARNING: Backstop: allocations fail, because {{.*}} vm.max_map_count
// FAIL-NEXT: with holes: 0 accessible
// FAIL-NEXT: in the end: 0 accessible
// FAIL-NEXT: EXITED WITH 0
//
// MARKERS-NOT: Backstop
// MARKERS:     with holes: 0 accessible
// MARKERS:     EXITED WITH 0

#include "Inputs/probe.h"

enum { Size = 24, Freed = 1, Kept = 2, Later = 3 };

static unsigned char *Objects[140000];
static size_t Count;

// Formats on the stack, since there may be no room on the heap.
static void tryStale(const char *When) {
  int Accessible = 0;
  for (size_t I = 0; I < Count; I += 2)
    if (!faults(Objects[I])) {
      REQUIRE(isFilled(Objects[I], Size, Freed));
      ++Accessible;
    }
  char Line[64];
  REQUIRE(write(STDOUT_FILENO, Line,
                sprintf(Line, "%s: %d accessible\n", When, Accessible)) > 0);
}

int main(void) {
  for (; Count < LENGTH(Objects) && (Objects[Count] = malloc(Size)); ++Count)
    memset(Objects[Count], Count % 2 ? Kept : Freed, Size);
  REQUIRE(Count == LENGTH(Objects) || errno == ENOMEM);
  for (size_t I = 0; I < Count; I += 2)
    free(Objects[I]);
  for (int I = 0; I < 5000; ++I)
    destroy(create(Size, Later));
  tryStale("with holes");
  for (size_t I = 1; I < Count; I += 2)
    destroy((Object){Objects[I], Size, Kept});
  // This ends the block that is being handed out.
  for (int I = 0; I < 64; ++I)
    destroy(create(Size, Later));
  tryStale("in the end");
}
