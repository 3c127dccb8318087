// A parent goes on at once if the fork fails, or if the child is killed while it
// copies the heap.
//
// RUN: %compile
// RUN: %strict %t refused
// RUN: %strict %t killed

#include "../Inputs/sandbox.h"

#include <time.h>

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  Object Own = create(100, 1);
  const time_t Start = time(NULL);
  if (is(Argv[1], "refused")) {
    filter(SYS_clone, SECCOMP_RET_ERRNO | EAGAIN);
    REQUIRE(fork() == -1 && errno == EAGAIN);
  } else {
    // Only the child moves a whole slab, of 256 KiB, to put its copy in place.
    filterIf(SYS_mremap, 1, 1 << 18, SECCOMP_RET_KILL_PROCESS);
    pid_t Child = fork();
    if (Child == 0)
      _exit(0);
    REQUIRE(WTERMSIG(awaitStatus(Child)) == SIGSYS);
  }
  REQUIRE(time(NULL) - Start < 30);
  destroy(Own);
  destroy(create(100, 2));
}
