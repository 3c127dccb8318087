// A fibre with protected frames moves to a thread that is older than the library
// and has never entered it. Sleeping threads notice nothing.
//
// RUN: %clang_plain -O1 %s -o %t.local
// RUN: %clang_plain -O1 %s -DINDIRECT -o %t
// DEFINE: %{library} = -O1 -fPIC -shared %S/Inputs/work.c -o %t.so
// RUN: %clang_plain %{library} && %hijacked %t %t.so
// RUN: %clang_shadowstack %{library} && %caught %t %t.so && %caught %t.local %t.so
// RUN: %caught %t %t.so no-files && %caught %t.local %t.so no-files
// RUN: %clang_shadowstack %{library} -static-libsan && %caught %t %t.so
// RUN: %clang_splitstack %{library} && %immune %t %t.so && %immune %t.local %t.so

#define _GNU_SOURCE
#include "../../mechanisms/shadowstack/Inputs/exercise.h"
#include "../../mechanisms/shadowstack/Inputs/filter.h"

#include <dlfcn.h>
#include <poll.h>
#include <ucontext.h>

enum { StackSize = 64 << 10 };

static ucontext_t Home, Fibre;
static long (*WorkAtDepth)(long, void (*)(void));
static void (*Exercise)(void);
static int Pipe[2];
static _Atomic pid_t Sleeper;

static void suspend(void) { swapcontext(&Fibre, &Home); }

static void run(void) {
  REQUIRE(WorkAtDepth(5, suspend) == 5);
  Exercise();
}

static void *resume(void *Argument) {
  Sleeper = gettid();
  // No flag of a handler would restart this call.
  REQUIRE(poll(&(struct pollfd){Pipe[0], POLLIN}, 1, 100000) == 1);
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

int main(int Argc, char **Argv) {
  pthread_t Older;
  REQUIRE(Argc >= 2 && !pipe(Pipe) &&
          !pthread_create(&Older, NULL, resume, NULL));
  while (!isPolling())
    usleep(1000);
  // The runtime can then open nothing, as if there were no /proc.
  if (Argc > 2)
    INSTALL_FILTER(SKIP_UNLESS(SYS_open, 1), DECIDE(SECCOMP_RET_ERRNO | ENOENT),
                   DECIDE(SECCOMP_RET_ALLOW));
  void *Library = dlopen(Argv[1], RTLD_NOW);
  REQUIRE(Library);
  WorkAtDepth = dlsym(Library, "workAtDepth");
  Exercise = dlsym(Library, "workExercise");

#ifdef INDIRECT
  // Nothing in the executable shows that it has fibres.
  static char Stack[StackSize];
  __typeof__(makecontext) *Make = dlsym(RTLD_DEFAULT, "makecontext");
#else
  char Stack[StackSize];
  __typeof__(makecontext) *Make = makecontext;
#endif
  getcontext(&Fibre);
  Fibre.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = StackSize};
  Fibre.uc_link = &Home;
  Make(&Fibre, run, 0);
  swapcontext(&Home, &Fibre);
  REQUIRE(write(Pipe[1], "", 1) == 1);
  return pthread_join(Older, NULL);
}
