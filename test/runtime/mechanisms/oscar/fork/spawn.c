// vfork, posix_spawn, system and popen do not copy the heap. The sandbox kills a
// process that begins to, as fork shows.
//
// RUN: %compile
// RUN: %oscar %t | FileCheck %s
// CHECK:      spawned
// CHECK-NEXT: KILLED BY SIGSYS

#include "../Inputs/sandbox.h"

#include <spawn.h>

int main(void) {
  char *Arguments[] = {strdup("/bin/true"), NULL};
  unsetenv("LD_PRELOAD");
  // Only a slab and its copy are mapped with both of these flags.
  filterIf(SYS_mmap, 3, MAP_SHARED | MAP_NORESERVE, SECCOMP_RET_KILL_PROCESS);

  // NOLINTNEXTLINE(bugprone-unsafe-functions)
  pid_t Child = vfork();
  if (Child == 0)
    _exit(execv(Arguments[0], Arguments));
  awaitSuccess(Child);
  REQUIRE(!posix_spawn(&Child, Arguments[0], NULL, NULL, Arguments, environ));
  awaitSuccess(Child);
  // NOLINTBEGIN(bugprone-command-processor)
  REQUIRE(system(Arguments[0]) == 0);
  REQUIRE(pclose(popen(Arguments[0], "r")) == 0);
  // NOLINTEND(bugprone-command-processor)
  say("spawned");
  fork();
}
