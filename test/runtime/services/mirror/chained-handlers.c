// A threaded host has a handler of SIGSEGV, and libraries put theirs in front.
// Whoever saves one of those handlers can call or restore it at any later time.
//
// RUN: %clang_plain -O1 %s -o %t
// DEFINE: %{library} = -O1 -fPIC -shared %S/Inputs/work.c -o
// DEFINE: %{check} = %t %t.1.so %t.2.so stacked && %t %t.1.so %t.2.so saved && \
// DEFINE:   %t %t.1.so %t.2.so chained && %t %t.1.so %t.2.so reloaded && \
// DEFINE:   %t %t.2.so %t.1.so restored && %t %t.2.so %t.3.so restored && \
// DEFINE:   %t %t.2.so %t.1.so by-number && %t %t.2.so %t.1.so masks
// RUN: %clang_plain %{library} %t.1.so && cp %t.1.so %t.2.so && cp %t.1.so %t.3.so
// RUN: %{check}
// RUN: %clang_shadowstack %{library} %t.1.so -static-libsan
// RUN: %clang_shadowstack %{library} %t.2.so
// RUN: %clang_shadowstack %{library} %t.3.so -static-libsan -Wl,-z,nodelete
// RUN: %{check}

#define _GNU_SOURCE
#include "../../mechanisms/shadowstack/Inputs/exercise.h"

#include <dlfcn.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>

typedef void Handler(int, siginfo_t *, void *);

static sigjmp_buf Recovery;
static Handler *Previous;
static _Atomic pid_t Sleeper;

static void recover(int Signal, siginfo_t *Info, void *Context) {
  siglongjmp(Recovery, 1);
}

static void passOn(int Signal, siginfo_t *Info, void *Context) {
  static int Calls;
  REQUIRE(++Calls == 1);
  Previous(Signal, Info, Context);
}

static struct sigaction install(Handler *Function) {
  struct sigaction New = {.sa_sigaction = Function, .sa_flags = SA_SIGINFO},
                   Old;
  REQUIRE(!sigaction(SIGSEGV, &New, &Old));
  return Old;
}

// A library leaves this thread asleep, and so needs its handler.
static void *sleepLong(void *Argument) {
  Sleeper = gettid();
  for (;;)
    poll(NULL, 0, 100000);
}

static long readNumber(const char *Path) {
  long Number = -1;
  char Text[64];
  FILE *File = fopen(Path, "r");
  if (File && fgets(Text, sizeof(Text), File))
    Number = strtol(Text, NULL, 10);
  if (File)
    fclose(File);
  return Number;
}

static void awaitSleep(void) {
  char Path[64];
  do {
    usleep(1000);
    snprintf(Path, sizeof(Path), "/proc/self/task/%d/syscall", Sleeper);
  } while (readNumber(Path) != SYS_poll);
}

// This one gets a signal from each library.
static void *idle(void *Argument) {
  for (;;)
    pause();
}

static void *load(const char *Path) {
  awaitSleep();
  void *Library = dlopen(Path, RTLD_NOW);
  REQUIRE(Library);
  return Library;
}

static void unload(void *Library, const char *Path) {
  REQUIRE(!dlclose(Library) && !dlopen(Path, RTLD_NOW | RTLD_NOLOAD));
}

static void *checkMask(void *Argument) {
  sigset_t Mask;
  REQUIRE(!pthread_sigmask(SIG_BLOCK, NULL, &Mask) &&
          !sigismember(&Mask, SIGSEGV) && sigismember(&Mask, SIGSTKFLT));
  return Argument;
}

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 4);
  const char *Case = Argv[3];
  pthread_t Thread;
  install(recover);
  sigset_t Mask;
  REQUIRE(!sigfillset(&Mask) && !sigdelset(&Mask, SIGSEGV) &&
          !pthread_sigmask(SIG_SETMASK, &Mask, NULL) &&
          !pthread_create(&Thread, NULL, sleepLong, NULL) &&
          !pthread_create(&Thread, NULL, idle, NULL));
  void *First = load(Argv[1]);

  if (is(Case, "stacked")) {
    load(Argv[2]);
    unload(First, Argv[1]);
  } else if (is(Case, "saved")) {
    const struct sigaction Saved = install(passOn);
    unload(First, Argv[1]);
    REQUIRE(!sigaction(SIGSEGV, &Saved, NULL));
  } else if (is(Case, "chained")) {
    Previous = install(passOn).sa_sigaction;
    unload(First, Argv[1]);
  } else if (is(Case, "reloaded")) {
    unload(First, Argv[1]);
    const long Pages = readNumber("/proc/self/statm");
    for (int I = 0; I < 20; ++I)
      unload(load(Argv[1]), Argv[1]);
    REQUIRE(readNumber("/proc/self/statm") < Pages + 20);
  } else if (is(Case, "restored")) {
    load(Argv[2]);
    const struct sigaction Saved = install(passOn);
    REQUIRE(Saved.sa_sigaction == recover && !sigaction(SIGSEGV, &Saved, NULL));
  } else if (is(Case, "by-number")) {
    Handler *Action[4];
    REQUIRE(!syscall(SYS_rt_sigaction, SIGSEGV, NULL, Action, 8L));
    Previous = Action[0];
    Action[0] = passOn;
    REQUIRE(!syscall(SYS_rt_sigaction, SIGSEGV, Action, NULL, 8L));
  } else {
    // SIGSTKFLT is blocked for its own sake, here and in a new thread.
    checkMask(NULL);
    REQUIRE(!sigdelset(&Mask, SIGBUS) &&
            !pthread_sigmask(SIG_SETMASK, &Mask, NULL));
    runThread(checkMask, NULL);
  }

  // libc's own use of the signal that the libraries have borrowed still works.
  REQUIRE(!setuid(getuid()));
  if (sigsetjmp(Recovery, 1))
    return 0;
  *(volatile int *)(uintptr_t)Argc = 0;
  return 1;
}
