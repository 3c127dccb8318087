// A fibre with protected frames moves to a thread that is older than the library
// and has never entered it. Nothing in the executable shows that it has fibres.
// Sleeping threads notice nothing.
//
// RUN: %clang_plain -O1 %s -o %t
// DEFINE: %{library} = -O1 -fPIC -shared %S/Inputs/work.c -o %t.so
// DEFINE: %{run} = %hijacked %t %t.so
// DEFINE: %{check} = %{run} && %{run} local && %{run} local,timed && %{run} timed && \
// DEFINE:   %{run} local,handler && %{run} local,timed,blocked && \
// DEFINE:   %{run} no-files && %{run} local,no-files,blocked
// RUN: %clang_plain %{library} && %{check}
// REDEFINE: %{run} = %caught %t %t.so
// RUN: %clang_shadowstack %{library} && %{check} && %{run} local,timed,handler
// RUN: %clang_shadowstack %{library} -static-libsan && %{check}
// REDEFINE: %{run} = %immune %t %t.so
// RUN: %clang_splitstack %{library} && %{check}

#define _GNU_SOURCE
#include "../../mechanisms/shadowstack/Inputs/exercise.h"
#include "../../mechanisms/shadowstack/Inputs/filter.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <ucontext.h>

enum { StackSize = 64 << 10 };

static ucontext_t Home, Fibre;
static long (*WorkAtDepth)(long, void (*)(void));
static void (*Exercise)(void);
static int Pipe[2];
static _Atomic pid_t Sleeper;

static const char *Options = "";

static int has(const char *Option) { return strstr(Options, Option) != NULL; }

static void suspend(void) { swapcontext(&Fibre, &Home); }

static void run(void) {
  REQUIRE(WorkAtDepth(5, suspend) == 5);
  Exercise();
}

static void *resume(void *Argument) {
  sigset_t All;
  if (has("blocked"))
    REQUIRE(!sigfillset(&All) && !pthread_sigmask(SIG_BLOCK, &All, NULL));
  Sleeper = gettid();
  // No flag of a handler would restart this call.
  REQUIRE(poll(&(struct pollfd){Pipe[0], POLLIN}, 1,
               has("timed") ? 100000 : -1) == 1);
  REQUIRE(!swapcontext(&Home, &Fibre));
  return Argument;
}

static int isPolling(void) {
  char Text[64];
  snprintf(Text, sizeof(Text), "/proc/self/task/%d/syscall", Sleeper);
  FILE *File = fopen(Text, "r");
  int Result =
      File && fgets(Text, sizeof(Text), File) && !strncmp(Text, "7 ", 2);
  if (File)
    fclose(File);
  return Result;
}

// A signal would have woken the thread, and started its timeout again.
static long timesAsleep(void) {
  char Text[128];
  snprintf(Text, sizeof(Text), "/proc/self/task/%d/status", Sleeper);
  FILE *File = fopen(Text, "r");
  do
    REQUIRE(File && fgets(Text, sizeof(Text), File));
  while (!strstr(Text, "voluntary_ctxt_switches:"));
  fclose(File);
  return strtol(strchr(Text, ':') + 1, NULL, 10);
}

int main(int Argc, char **Argv) {
  if (Argc > 2)
    Options = Argv[2];
  pthread_t Older;
  REQUIRE(Argc >= 2 && !pipe(Pipe) &&
          !pthread_create(&Older, NULL, resume, NULL));
  while (!isPolling())
    usleep(1000);
  const long Before = timesAsleep();
  // The runtime can then open no folder, as if there were no /proc.
  if (has("no-files"))
    INSTALL_FILTER(SKIP_UNLESS(SYS_openat, 3), LOAD(args[2]),
                   BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_DIRECTORY, 0, 1),
                   DECIDE(SECCOMP_RET_ERRNO | ENOENT),
                   DECIDE(SECCOMP_RET_ALLOW));
  void *Library = dlopen(Argv[1], RTLD_NOW);
  REQUIRE(Library);
  WorkAtDepth = dlsym(Library, "workAtDepth");
  Exercise = dlsym(Library, "workExercise");

  REQUIRE(!has("timed") || has("blocked") || timesAsleep() == Before);
  if (has("handler"))
    signal(SIGSEGV, SIG_DFL);

  static char Static[StackSize];
  char Local[StackSize], *Stack = has("local") ? Local : Static;
  __typeof__(makecontext) *Make = dlsym(RTLD_DEFAULT, "makecontext");
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = StackSize};
  Fibre.uc_link = &Home;
  Make(&Fibre, run, 0);
  swapcontext(&Home, &Fibre);
  REQUIRE(write(Pipe[1], "", 1) == 1);
  return pthread_join(Older, NULL);
}
