//===- EntryHost.c - The cost of entering a library -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Loads the library that its argument names, and prints the nanoseconds of CPU
// time that one call of it takes.
//
//===----------------------------------------------------------------------===//

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <time.h>

enum { WarmUpCalls = 10000, TimedCalls = 500000 };

static double nanoseconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return (double)Now.tv_sec * 1e9 + (double)Now.tv_nsec;
}

static double timeCalls(int (*Increment)(int), int Calls) {
  double Start = nanoseconds();
  int Value = 0;
  for (int I = 0; I < Calls; ++I)
    Value = Increment(Value);
  if (Value != Calls)
    errx(1, "the library gave a wrong result");
  return (nanoseconds() - Start) / Calls;
}

int main(int Argc, char **Argv) {
  if (Argc != 2)
    errx(2, "usage: %s LIBRARY", Argv[0]);
  void *Library = dlopen(Argv[1], RTLD_NOW);
  int (*Increment)(int) = Library ? dlsym(Library, "increment") : NULL;
  if (!Increment)
    errx(1, "%s", dlerror());
  timeCalls(Increment, WarmUpCalls);
  printf("%f\n", timeCalls(Increment, TimedCalls));
  return 0;
}
