// Actions behave, and read back, as they do without Backstop.
//
// RUN: %clang_plain -O2 -Wno-deprecated-declarations %s -o %t && %t
// RUN: %clang_splitstack -O2 -Wno-deprecated-declarations %isolate -c %s -o %t.o
// RUN: %clang_splitstack %t.o -o %t && %t
// RUN: %clang_splitstack %t.o -static -o %t && %t
// RUN: %clang_splitstack %t.o -shared-libsan -o %t && %t
// RUN: %clang_splitstack -O2 -Wno-deprecated-declarations -fsanitize=xom %s -o %t && %t

// NOLINTBEGIN(bugprone-signal-handler): no call here interrupts another.

#include "Inputs/signals.h"

#include <sys/time.h>

enum { Restorer = 0x04000000 };

static volatile int Calls, Depth;
static sigset_t Blocked;

static void count(int Signal) {
  REQUIRE(!IS_IN_MIRROR(&Signal));
  sigprocmask(SIG_BLOCK, NULL, &Blocked);
  ++Calls;
}

static void countTwice(int Signal) { Calls += 2; }

static int callsOf(int Signal) {
  Calls = 0;
  if (Signal == SIGTRAP)
    __builtin_debugtrap();
  else
    raise(Signal);
  return Calls;
}

static void readBack(int Flags, int Masked) {
  struct sigaction Action = {.sa_handler = count, .sa_flags = Flags}, Now;
  sigaddset(&Action.sa_mask, Masked);
  REQUIRE(!sigaction(SIGTRAP, &Action, NULL) && !sigaction(SIGTRAP, 0, &Now));
  REQUIRE(Now.sa_handler == count && (Now.sa_flags & ~Restorer) == Flags);
  REQUIRE(callsOf(SIGTRAP) == 1);
  for (int Signal = 1; Signal < NSIG; ++Signal) {
    int IsDeferred = Signal == SIGTRAP && !(Flags & SA_NODEFER);
    REQUIRE(sigismember(&Now.sa_mask, Signal) == (Signal == Masked));
    REQUIRE(sigismember(&Blocked, Signal) == (Signal == Masked || IsDeferred));
  }
  REQUIRE(!sigaction(SIGTRAP, NULL, &Now));
  REQUIRE(Now.sa_handler == (Flags & SA_RESETHAND ? SIG_DFL : count));
  REQUIRE((Now.sa_flags & ~Restorer) == Flags);
  REQUIRE(!sigismember(&Now.sa_mask, SIGWINCH));
}

static void rejectBadSignals(void) {
  const int Bad[] = {-1, 0, SIGKILL, 32, NSIG, 1 << 20};
  for (size_t I = 0; I < sizeof(Bad) / sizeof(*Bad); ++I) {
    errno = 0;
    REQUIRE(signal(Bad[I], count) == SIG_ERR && errno == EINVAL);
  }
  REQUIRE(siginterrupt(NSIG, 1) == -1);
}

static void breakpoint(void) { __builtin_debugtrap(); }

static void recurse(int Signal, siginfo_t *Info, void *Context) {
  if (++Depth < 50)
    REQUIRE(nest(3, breakpoint) == 3);
}

static void collect(int Signal, siginfo_t *Info, void *Context) {
  Calls += Info->si_value.sival_int;
}

// The kernel stacks these frames before it runs any handler, if it can.
static void releaseMany(void) {
  sigset_t All, Before;
  sigfillset(&All);
  handle(SIGRTMIN, collect, SA_NODEFER);
  sigprocmask(SIG_BLOCK, &All, &Before);
  for (int I = 1; I <= 100; ++I)
    REQUIRE(!sigqueue(getpid(), SIGRTMIN, (union sigval){I}));
  Calls = 0;
  sigprocmask(SIG_SETMASK, &Before, NULL);
  REQUIRE(Calls == 5050);
}

static int Pipe[2];

static void feedLater(int Signal) {
  if (++Calls == 20)
    write(Pipe[1], "", 1);
}

static int readRestarts(void) {
  char Byte;
  Calls = 0;
  REQUIRE(!pipe(Pipe));
  signal(SIGALRM, feedLater);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  long Count = read(Pipe[0], &Byte, 1);
  REQUIRE(Count == 1 || errno == EINTR);
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  return Count == 1;
}

static void keepErrno(void) {
  signal(SIGTRAP, countTwice);
  *(volatile int *)&errno = EDOM;
  REQUIRE(callsOf(SIGTRAP) == 2 && *(volatile int *)&errno == EDOM);
}

static void setInChildren(void) {
  int Status;
  signal(SIGUSR1, count);
  if (!fork())
    _exit(callsOf(SIGUSR1) - 1);
  REQUIRE(wait(&Status) > 0 && !Status);
  // NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): as shells do.
  if (!vfork()) {
    signal(SIGUSR1, countTwice);
    _exit(callsOf(SIGUSR1) - 2);
  }
  // NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions)
  REQUIRE(wait(&Status) > 0 && !Status && callsOf(SIGUSR1) == 1);
}

// libc's own calls see what the kernel has, and may put it back or call it.
static void goBehindTheRuntime(void) {
  signal(SIGINT, count);
  // NOLINTNEXTLINE(bugprone-command-processor): it saves and restores SIGINT.
  REQUIRE(system(":") == 0 && callsOf(SIGINT) == 1);
  sighandler_t Displaced = ssignal(SIGINT, countTwice);
  REQUIRE(callsOf(SIGINT) == 2);
  ((Handler *)Displaced)(SIGINT, NULL, NULL);
  REQUIRE(Calls == 3);
  REQUIRE(signal(SIGINT, Displaced) == countTwice && callsOf(SIGINT) == 1);
}

static void keepKeyRights(void) {
  int Key = pkey_alloc(0, PKEY_DISABLE_WRITE);
  signal(SIGTRAP, count);
  REQUIRE(Key < 0 || (callsOf(SIGTRAP) && pkey_get(Key) == PKEY_DISABLE_WRITE));
}

int main(void) {
  readBack(0, SIGUSR1);
  readBack(SA_SIGINFO | SA_RESTART, SIGUSR2);
  readBack(SA_NODEFER, SIGRTMAX);
  readBack(SA_ONSTACK, SIGHUP);
  readBack(SA_RESETHAND, SIGPIPE);
  readBack(0, SIGUSR1);
  sysv_signal(SIGUSR2, count);
  REQUIRE(callsOf(SIGUSR2) == 1 && signal(SIGUSR2, SIG_IGN) == SIG_DFL);
  REQUIRE(callsOf(SIGUSR2) == 0);
  rejectBadSignals();

  handle(SIGTRAP, recurse, SA_NODEFER);
  REQUIRE(nest(3, breakpoint) == 3 && Depth == 50);
  releaseMany();
  REQUIRE(readRestarts());
  REQUIRE(!siginterrupt(SIGALRM, 1) && !readRestarts());
  keepErrno();
  setInChildren();
  goBehindTheRuntime();
  keepKeyRights();
  return 0;
}
// NOLINTEND(bugprone-signal-handler)
