// Another thread's wait is not interrupted by forks, nor by the SIGCHLD that the
// program ignores.
//
// HEAPS: preloaded
// RUN: %clang_heap -O1 -fno-builtin -pthread %s -o %t
// RUN: %heap %t

#include "../Inputs/exercise.h"

#include <sys/epoll.h>

static int Pipe[2];

static void *awaitEnd(void *Unused) {
  const int Set = epoll_create1(0);
  struct epoll_event Event = {.events = EPOLLIN};
  REQUIRE(epoll_ctl(Set, EPOLL_CTL_ADD, Pipe[0], &Event) == 0);
  REQUIRE(epoll_wait(Set, &Event, 1, 1000000) == 1);
  return Unused;
}

int main(void) {
  REQUIRE(pipe(Pipe) == 0);
  const pthread_t Thread = startThread(awaitEnd, NULL);
  for (int I = 0; I < 100; ++I) {
    const pid_t Child = fork();
    if (Child == 0)
      _exit(0);
    awaitSuccess(Child);
  }
  REQUIRE(write(Pipe[1], "", 1) == 1);
  joinThread(Thread);
}
