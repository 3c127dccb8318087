// A wait is not interrupted by a stop after the process has been suspended,
// though /proc then shows another call in its place.
//
// RUN: %compile
// RUN: %sweep %t | FileCheck %s
// CHECK: EXITED WITH 0

#define _GNU_SOURCE
#include "../Inputs/sweep.h"

#include <poll.h>
#include <signal.h>

static int Pipe[2], Sleeper;

static void *awaitByte(void *Unused) {
  __atomic_store_n(&Sleeper, gettid(), __ATOMIC_RELAXED);
  REQUIRE(poll(&(struct pollfd){Pipe[0], POLLIN, 0}, 1, 1000000) == 1);
  return Unused;
}

// Returns at once if /proc does not show calls.
static void awaitCall(int Number) {
  while (!__atomic_load_n(&Sleeper, __ATOMIC_RELAXED))
    usleep(1000);
  char Path[64], Wanted[16], Line[16];
  sprintf(Path, "/proc/self/task/%d/syscall", Sleeper);
  const int Length = sprintf(Wanted, "%d ", Number), Fd = open(Path, O_RDONLY);
  while (pread(Fd, Line, Length, 0) > 0 && memcmp(Line, Wanted, Length) != 0)
    usleep(1000);
}

int main(void) {
  const pid_t Child = fork();
  if (Child) {
    REQUIRE(waitpid(Child, NULL, WUNTRACED) == Child && !kill(Child, SIGCONT));
    awaitSuccess(Child);
    return 0;
  }
  REQUIRE(pipe(Pipe) == 0);
  const pthread_t Thread = startThread(awaitByte, NULL);
  awaitCall(SYS_poll);
  raise(SIGSTOP);
  awaitCall(SYS_restart_syscall);
  malloc_trim(0);
  awaitCall(SYS_poll);
  REQUIRE(write(Pipe[1], "", 1) == 1);
  joinThread(Thread);
}
