// A new program inherits the signal mask that its starter believes in, although
// a sparse mirror keeps SIGSEGV unblocked.
//
// RUN: %clang_plain -O1 %s -o %t.plain
// DEFINE: %{check} = %t %t.plain && prlimit --as=1073741824 %t %t.plain
// RUN: %t.plain %t.plain
// RUN: %clang_shadowstack -O1 %s -o %t && %{check}
// RUN: %clang_shadowstack -O1 %s -Wl,-z,now -no-pie -o %t && %{check}
// RUN: %clang_shadowstack -O1 %s -static -o %t && %{check}
// RUN: %clang_splitstack -O1 %s -o %t && %{check}

#define _GNU_SOURCE
#include "../../mechanisms/shadowstack/Inputs/exercise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

// The kernel's own word for the mask.
static unsigned long blockedSignals(void) {
  FILE *Status = fopen("/proc/self/status", "r");
  char Line[256];
  do
    REQUIRE(Status && fgets(Line, sizeof(Line), Status));
  while (strncmp(Line, "SigBlk:", 7) != 0);
  fclose(Status);
  return strtoul(Line + 7, NULL, 16);
}

enum { Ways = 12 };

// Replaces the process, or ends it with the status of a child.
static void start(int Way, char *Path, char *Mask) {
  char *Argv[] = {Path, Mask, "2", "3", "4", "5", "6", NULL};
  pid_t Child;
  int Status;
  switch (Way) {
  case 0:
    execve(Path, Argv, environ);
    break;
  case 1:
    execv(Path, Argv);
    break;
  case 2:
    execvp(Path, Argv);
    break;
  case 3:
    execvpe(Path, Argv, environ);
    break;
  case 4:
    execl(Path, Path, Mask, "2", "3", "4", "5", "6", NULL);
    break;
  case 5:
    execlp(Path, Path, Mask, "2", "3", "4", "5", "6", NULL);
    break;
  case 6:
    execle(Path, Path, Mask, "2", "3", "4", "5", "6", NULL, environ);
    break;
  case 7:
    fexecve(open(Path, O_RDONLY), Argv, environ);
    break;
  case 8:
    syscall(SYS_execve, Path, Argv, environ);
    break;
  case 9:
    syscall(SYS_execveat, AT_FDCWD, Path, Argv, environ, 0);
    break;
  default:
    REQUIRE(!(Way % 2 ? posix_spawn : posix_spawnp)(&Child, Path, NULL, NULL,
                                                    Argv, environ));
    _exit(wait(&Status) < 0 || Status);
  }
}

static void check(char *Path, int Signal) {
  sigset_t Set;
  char Mask[32], Command[4096];
  REQUIRE(!sigemptyset(&Set) && !sigaddset(&Set, Signal) &&
          !sigprocmask(SIG_BLOCK, &Set, NULL) &&
          !sigprocmask(SIG_BLOCK, NULL, &Set));
  snprintf(Mask, sizeof(Mask), "%lx", *(unsigned long *)&Set);
  const unsigned long Before = blockedSignals();
  for (int Way = 0, Status; Way < Ways; ++Way) {
    if (!fork()) {
      start(Way, Path, Mask);
      _exit(1);
    }
    REQUIRE(wait(&Status) > 0 && !Status);
  }
  // A shell keeps the mask if it replaces itself.
  snprintf(Command, sizeof(Command), "exec %s %s 2 3 4 5 6", Path, Mask);
  // NOLINTNEXTLINE(bugprone-command-processor)
  REQUIRE(!system(Command) && !pclose(popen(Command, "r")));
  REQUIRE(execl("/", "/", NULL) == -1 && errno == EACCES &&
          blockedSignals() == Before);
}

int main(int Argc, char **Argv) {
  if (Argc > 2)
    return Argc != 7 || !is(Argv[6], "6") || !getenv("PATH") ||
           blockedSignals() != strtoul(Argv[1], NULL, 16);
  REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){1 << 29, 1 << 29}));
  check(Argv[1], SIGSEGV);
  check(Argv[1], SIGSTKFLT);
  return 0;
}
