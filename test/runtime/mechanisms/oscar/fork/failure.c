// A parent goes on at once if the fork fails, or if the child is killed before it
// has its heap.
//
// RUN: %compile
// RUN: %strict %t refused
// RUN: %strict %t killed

#include "../Inputs/sandbox.h"

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  alarm(30);
  Object Own = create(100, 1);
  if (is(Argv[1], "refused")) {
    filter(SYS_clone, SECCOMP_RET_ERRNO | EAGAIN);
    REQUIRE(fork() == -1 && errno == EAGAIN);
  } else {
    // The child gives this advice as it puts a copy in place.
    filterIf(SYS_madvise, 2, MADV_DONTFORK, SECCOMP_RET_KILL_PROCESS);
    pid_t Child = fork();
    if (Child == 0)
      _exit(0);
    REQUIRE(WTERMSIG(awaitStatus(Child)) == SIGSYS);
  }
  destroy(Own);
  destroy(create(100, 2));
}
