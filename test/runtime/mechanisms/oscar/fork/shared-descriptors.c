// A child that shares its parent's descriptors must not replace the one through
// which the parent poisons pages. The parent's frees would then reach the child.
//
// REQUIRES: poison, default-map-count
// RUN: %compile
// RUN: %oscar:heap_guard_markers=0 %t | FileCheck %s
//
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "../Inputs/probe.h"

#include <sched.h>

static Object All[18000];

int main(void) {
  // These and the holes take more than half of the mappings.
  makeMappings(13000);
  for (size_t I = 0; I < LENGTH(All); ++I)
    All[I] = create(24, 1);
  for (size_t I = 0; I < LENGTH(All) - 200; I += 2)
    destroy(All[I]);
  // It lies amid its block, so that unmapping it would split a mapping.
  const Object *Last = &All[LENGTH(All) - 150];
  while ((uintptr_t)Last->Start / PAGE % 64 != 32)
    ++Last;

  int Ready[2], Freed[2];
  char Byte;
  REQUIRE(pipe(Ready) == 0 && pipe(Freed) == 0);
  const pid_t Child = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0);
  alarm(60);
  if (Child == 0) {
    free(Last[2].Start);
    REQUIRE(write(Ready[1], "", 1) == 1 && read(Freed[0], &Byte, 1) == 1);
    verify(*Last);
    _exit(0);
  }
  REQUIRE(read(Ready[0], &Byte, 1) == 1);
  free(Last->Start);
  REQUIRE(write(Freed[1], "", 1) == 1);
  awaitSuccess(Child);
  REQUIRE(faults(Last->Start));
}
