// libgcc's look at code is answered while the program has SIGSEGV blocked, and
// the program still finds the signal to behave as a blocked one.
//
// RUN: %clang_plain -O1 -fno-asynchronous-unwind-tables %s -o %t && %t
//
// Only shuffled code is left without unwind tables.
// DEFINE: %{source} = -O1 -fno-asynchronous-unwind-tables -fsanitize=diversify -frandom-seed=1 %s -o %t
// RUN: %clang_xom %{source} && %t
// RUN: %clang_xom %{source} -static && %t
// RUN: %clang_xom %{source} -shared-libsan -fsanitize=splitstack && %t

#include "Inputs/code.h"

#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static const char *volatile Nowhere;
static sigjmp_buf Resume;
static sigset_t All;

// NOLINTBEGIN(bugprone-signal-handler): crash handlers do these things.
static int isBlocked(void) {
  sigset_t Mask;
  REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &Mask));
  return sigismember(&Mask, SIGSEGV);
}

static void unwind(void) {
  void *Frames[4];
  backtrace(Frames, 4);
}

static void *unwindWhileBlocked(void *Unused) {
  REQUIRE(isBlocked());
  unwind();
  pthread_exit(Unused);
}

static void leave(int Signal) {
  REQUIRE(isBlocked());
  unwind();
  siglongjmp(Resume, Signal);
}

static void unblockAndLeave(int Signal) {
  sigset_t Only;
  sigemptyset(&Only);
  sigaddset(&Only, Signal);
  REQUIRE(!sigprocmask(SIG_UNBLOCK, &Only, NULL));
  siglongjmp(Resume, Signal);
}

static void faultAgain(int Signal) {
  static volatile int Calls;
  REQUIRE(!Calls++);
  readByte(Nowhere);
}

// NOLINTEND(bugprone-signal-handler)

static void *sendToProcess(void *Unused) {
  REQUIRE(!kill(getpid(), SIGSEGV));
  return Unused;
}

static void inThread(void *(*Work)(void *)) {
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, Work, NULL));
  REQUIRE(!pthread_join(Thread, NULL));
}

static void expectPending(void) {
  siginfo_t Info;
  REQUIRE(sigwaitinfo(&All, &Info) == SIGSEGV && Info.si_pid == getpid());
}

static void survivesFaults(void) {
  for (volatile int I = 0; I < 2; ++I)
    if (!sigsetjmp(Resume, 1))
      readByte(Nowhere);
  REQUIRE(!isBlocked());
}

int main(int Argc, char **Argv) {
  sigset_t Original;
  sigfillset(&All);
  if (Argc > 1)
    unwindWhileBlocked(NULL);

  REQUIRE(!pthread_sigmask(SIG_SETMASK, &All, &Original));
  inThread(unwindWhileBlocked);
  raise(SIGSEGV);
  expectPending();
  inThread(sendToProcess);
  expectPending();
  REQUIRE(pthread_sigmask(-1, &All, NULL) == EINVAL);
  REQUIRE(sigprocmask(-1, &All, NULL) == -1 && errno == EINVAL);
  REQUIRE(!sigprocmask(SIG_SETMASK, &Original, NULL) && !isBlocked());

  signal(SIGSEGV, leave);
  survivesFaults();

  // This jump restores no mask, so it would show a signal that is left blocked.
  signal(SIGSEGV, unblockAndLeave);
  if (!sigsetjmp(Resume, 0))
    readByte(Nowhere);
  sigset_t After;
  REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &After));
  REQUIRE(After.__val[0] == Original.__val[0]);

  int Status;
  if (!fork()) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, faultAgain);
    _exit(readByte(Nowhere));
  }
  REQUIRE(wait(&Status) > 0 && WTERMSIG(Status) == SIGSEGV);

  // The next program starts with everything blocked.
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &All, NULL, 8);
  return execl(Argv[0], Argv[0], "again", NULL);
}
