// A new program inherits the mask that its starter sees, although SIGSEGV was
// not really blocked there.
//
// RUN: %clang_plain -O1 %s -o %t.plain && %t.plain %t.plain
// RUN: %clang_xom -O1 %s -o %t && %t %t.plain
// RUN: %clang_xom -O1 -static %s -o %t && %t %t.plain
// RUN: %clang_xom -O1 -fsanitize=shadowstack %s -o %t && %t %t.plain
// RUN: prlimit --as=4000000000 %t %t.plain

#define _GNU_SOURCE
#include "require.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static char *Probe;

// NOLINTBEGIN(bugprone-signal-handler): crash handlers start programs.
static int describeMask(void) {
  sigset_t Mask;
  REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &Mask));
  return sigismember(&Mask, SIGSEGV) + 2 * sigismember(&Mask, SIGSTKFLT);
}

static int statusOf(pid_t Child) {
  int Status;
  REQUIRE(waitpid(Child, &Status, 0) == Child && WIFEXITED(Status));
  return WEXITSTATUS(Status);
}

static void requireInherited(int Expected) {
  char *Argv[] = {Probe, NULL};
  pid_t Child = fork();
  if (!Child)
    _exit(execl(Probe, Probe, NULL));
  REQUIRE(statusOf(Child) == Expected);
  // NOLINTNEXTLINE(bugprone-unsafe-functions)
  if (!(Child = vfork()))
    _exit(execvp(Probe, Argv));
  REQUIRE(statusOf(Child) == Expected);
  REQUIRE(!posix_spawn(&Child, Probe, NULL, NULL, Argv, environ));
  REQUIRE(statusOf(Child) == Expected);
  REQUIRE(execv("/", Argv) == -1 && describeMask() == Expected);
}

static void onFault(int Signal) { requireInherited(1); }
// NOLINTEND(bugprone-signal-handler)

int main(int Argc, char **Argv) {
  if (Argc == 1)
    return describeMask();
  Probe = Argv[1];
  sigset_t Mask;
  sigfillset(&Mask);
  REQUIRE(!sigprocmask(SIG_SETMASK, &Mask, NULL));
  requireInherited(3);

  sigemptyset(&Mask);
  REQUIRE(!sigprocmask(SIG_SETMASK, &Mask, NULL));
  requireInherited(0);
  signal(SIGSEGV, onFault);
  REQUIRE(!raise(SIGSEGV));
}
