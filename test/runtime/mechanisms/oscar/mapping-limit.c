// Without guard markers, holes among live objects would use up
// vm.max_map_count. The program runs on. Freed objects are poisoned if the
// kernel can, and otherwise some keep their memory and stay accessible.
//
// REQUIRES: default-map-count
// RUN: %compile
// DEFINE: %{old} = %oscar:heap_guard_markers=0
// RUN: %if shared-markers %{ %oscar %t any | FileCheck %s --check-prefix=ALL %}
// RUN: %if poison %{ %{old} %t stale | FileCheck %s --check-prefixes=ALL,STALE %}
// RUN: %{old} %t crowded | FileCheck %s --check-prefix=LESS
// RUN: %{old}:oscar_at_limit=stop %t crowded | FileCheck %s --check-prefixes=CHECK,STOP
// RUN: %oscar:oscar_backend=remap %t any | FileCheck %s --check-prefixes=CHECK,FAIL
// RUN: %run %t any | FileCheck %s --check-prefix=CONTROL
//
// ALL-NOT:   Backstop
// ALL:       with holes: 0 accessible
// ALL-NEXT:  in a child: 0 accessible
// STALE:     ERROR: Backstop: heap-use-after-free
// ALL:       in the end: 0 accessible
// ALL-NEXT:  EXITED WITH 0
// LESS:      WARNING: Backstop: {{.*}} vm.max_map_count, which is 65530, {{.*}} stay accessible; {{.*}} sysctl -w
// LESS-NEXT: with holes: {{[1-9][0-9]*}} accessible
// LESS-NEXT: in a child: {{[1-9][0-9]*}} accessible
// LESS-NEXT: in the end: 0 accessible
// LESS-NEXT: EXITED WITH 0
// CHECK:     WARNING: Backstop: the heap is nearing vm.max_map_count, which is 65530;
// CHECK-SAME: sysctl -w vm.max_map_count=
// STOP-SAME: the program will be stopped
// STOP-NEXT: ERROR: Backstop: too-many-mappings: {{.*}} vm.max_map_count
// STOP-NEXT: HINT: {{.*}}oscar_at_limit=continue
// STOP:      KILLED BY SIGABRT
// FAIL-SAME: allocations will fail
// FAIL-NEXT: WARNING: Backstop: allocations fail, because {{.*}} vm.max_map_count
// FAIL-NEXT: with holes: 0 accessible
// FAIL:      EXITED WITH 0
// CONTROL:   failed: isFilled(

#include "Inputs/sandbox.h"

enum { Size = 24, Freed = 1, Kept = 2, Later = 3, Most = 140000, Late = 1000 };

static unsigned char *Objects[Most];
static size_t Many = Most, Count;

// The last objects but a few die in runs that fill whole blocks.
static int dies(size_t I) {
  return I % 2 == 0 || (I > Many - 2 * Late && I < Many - Late && I % 400 != 1);
}

// Formats on the stack, since there may be no room on the heap.
static void tryStale(const char *When) {
  int Accessible = 0;
  for (size_t I = 0; I < Count; ++I)
    if (dies(I) && !faults(Objects[I])) {
      REQUIRE(isFilled(Objects[I], Size, Freed));
      ++Accessible;
    }
  char Line[64];
  REQUIRE(write(STDOUT_FILENO, Line,
                sprintf(Line, "%s: %d accessible\n", When, Accessible)) > 0);
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  // There is no poison, and the program has used many mappings itself.
  if (is(Argv[1], "crowded")) {
    filter(SYS_userfaultfd, REFUSE);
    makeMappings(20000);
    Many = 60000;
  }
  for (; Count < Many && (Objects[Count] = malloc(Size)); ++Count)
    memset(Objects[Count], dies(Count) ? Freed : Kept, Size);
  REQUIRE(Count == Many || errno == ENOMEM);
  for (size_t I = 0; I < Count; ++I) {
    if (dies(I))
      free(Objects[I]);
    if (I == Many - 10 * Late)
      closefrom(STDERR_FILENO + 1);
  }
  for (int I = 0; I < 5000; ++I)
    destroy(create(I % 10 ? Size : 5000, Later));
  malloc_trim(0);
  tryStale("with holes");

  if (Count == Many) {
    // The program still has room for mappings of its own.
    makeMappings(1000);
    const int Peeks = is(Argv[1], "stale");
    pid_t Child = fork();
    if (Child == 0) {
      tryStale("in a child");
      // This must not reach the parent's pages.
      destroy((Object){Objects[Many - 3], Size, Kept});
      _exit(Peeks ? peek(Objects[Many - 2]) : 0);
    }
    REQUIRE(WTERMSIG(awaitStatus(Child)) == (Peeks ? SIGABRT : 0));
  }
  for (size_t I = 0; I < Count; ++I)
    if (!dies(I))
      destroy((Object){Objects[I], Size, Kept});
  // This ends the block that is being handed out.
  for (int I = 0; I < 64; ++I)
    destroy(create(Size, Later));
  tryStale("in the end");
}
