// libgcc reads the code of a function that has no unwind table, and a plain
// host may keep that fault from the runtime. So code for keys gets tables.
//
// DEFINE: %{library} = -O1 -fno-asynchronous-unwind-tables -shared -fPIC %s
// RUN: %clang_plain -DHOST %s -o %t
// RUN: %clang_xom %{library} -o %t.so && %t %t.so
// RUN: %clang_xom %{library} -fsanitize=splitstack -flto -o %t.so && %t %t.so

#include "require.h"

#ifndef HOST
int callBack(int (*Function)(void)) { return Function() + 1; }
#else
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

static int trace(void) {
  void *Frames[16];
  return backtrace(Frames, 16);
}

static void onCrash(int Signal) { _exit(Signal); }

int main(int Argc, char **Argv) {
  void *Library = dlopen(Argv[1], RTLD_NOW);
  REQUIRE(Library);
  int (*CallBack)(int (*)(void)) = dlsym(Library, "callBack");

  sigset_t All, Original;
  sigfillset(&All);
  sigprocmask(SIG_BLOCK, &All, &Original);
  int Depth = CallBack(trace) - 1;
  sigprocmask(SIG_SETMASK, &Original, NULL);
  signal(SIGSEGV, onCrash);
  CallBack(trace);
  // The trace has gone past the library, to this function and beyond.
  REQUIRE(Depth > 3);
}
#endif
