// The executable's timer_create leads to the function that libc's callers get,
// and does not wait for the loader.
//
// RUN: %clang_plain -DLIBRARY -fPIC -shared %s -o %t.so
// RUN: %clang_plain %s -o %t.plain && %hijacked %t.plain %t.so
// RUN: %clang_shadowstack %s -o %t && %caught timeout 20 %t %t.so
// RUN: %clang_plain -DOLD_LOADER -fPIC -shared %s -o %t.old.so
// RUN: %caught env LD_PRELOAD=%t.old.so %t %t.so

#define _GNU_SOURCE
#include "../../mechanisms/shadowstack/Inputs/exercise.h"

#include <dlfcn.h>
#include <signal.h>
#include <time.h>

#if defined(OLD_LOADER)
// Before glibc 2.36, RTLD_NEXT found a symbol's oldest version.
void *dlsym(void *Handle, const char *Name) {
  void *Oldest = dlvsym(Handle, Name, "GLIBC_2.2.5");
  __typeof__(dlsym) *Real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  return Oldest ? Oldest : Real(Handle, Name);
}
#elif defined(LIBRARY)
static void *useTimer(void *Argument) {
  timer_t Timer = (timer_t)0x7777777777777777;
  struct sigevent Event = {.sigev_notify = SIGEV_NONE};
  REQUIRE(!timer_create(CLOCK_MONOTONIC, &Event, &Timer));
  REQUIRE((long)Timer >> 32 != 0x77777777 && !timer_delete(Timer));
  return Argument;
}

// The loader holds its lock meanwhile.
__attribute__((constructor)) static void start(void) {
  runThread(useTimer, NULL);
}
#else
int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2 && dlopen(Argv[1], RTLD_NOW));
  exercise();
  return 0;
}
#endif
