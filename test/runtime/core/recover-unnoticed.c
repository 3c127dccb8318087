// A report that the program survives leaves no trace in it.

// RUN: %clang_shadowstack -O2 -g -fsanitize-recover=shadowstack %s -o %t
// RUN: %run %t plain | FileCheck %s --check-prefixes=TRACE,CHECK
// RUN: %run %t no-descriptors | FileCheck %s --check-prefixes=TRACE,CHECK
// RUN: %run %t broken-pipe | FileCheck %s
// RUN: %run %t closed-stderr | FileCheck %s
// TRACE: #0 {{.*}} in hijack {{.*}}hijack.h
// TRACE: ==CONTINUING
// CHECK: errno kept, mask kept, 0 signals, no child, descriptors kept
// CHECK-NEXT: EXITED WITH 0

#include "hijack.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

static volatile sig_atomic_t Signals;
static void count(int Signal) { Signals += Signal != 0; }

void __sanitizer_on_print(const char *Text) { errno = Text ? EIO : 0; }

static unsigned long openDescriptors(void) {
  unsigned long Set = 0;
  for (int Fd = 0; Fd < 64; ++Fd)
    Set |= (unsigned long)(fcntl(Fd, F_GETFD) >= 0) << Fd;
  return Set;
}

static const char *verdict(int Kept) { return Kept ? "kept" : "changed"; }

int main(int Argc, char **Argv) {
  const char *Mode = Argv[Argc - 1];
  signal(SIGCHLD, count);
  signal(SIGPIPE, count);
  int Pipe[2];
  if (!strcmp(Mode, "broken-pipe") && !pipe(Pipe)) {
    dup2(Pipe[1], STDERR_FILENO);
    close(Pipe[0]);
  }
  if (!strcmp(Mode, "closed-stderr"))
    close(STDERR_FILENO);
  if (!strcmp(Mode, "no-descriptors")) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
    while (dup(STDOUT_FILENO) >= 0)
      continue;
  }
  sigset_t Mask;
  sigemptyset(&Mask);
  sigaddset(&Mask, SIGUSR2);
  sigprocmask(SIG_SETMASK, &Mask, NULL);
  unsigned long Before = openDescriptors();

  volatile int *Errno = &errno;
  *Errno = EDOM;
  hijack();
  int ErrnoKept = *Errno == EDOM;

  sigprocmask(SIG_SETMASK, NULL, &Mask);
  printf(
      "errno %s, mask %s, %d signals, %s, descriptors %s\n", verdict(ErrnoKept),
      verdict(sigismember(&Mask, SIGUSR2) && !sigismember(&Mask, SIGUSR1)),
      Signals, waitpid(-1, NULL, WNOHANG | __WALL) < 0 ? "no child" : "child",
      verdict(Before == openDescriptors()));
  return 0;
}
