// A violation in a library is reported whether or not the host has a runtime,
// and a process has one handler, whichever module sets it.

// RUN: %clang_shadowstack -O2 -g -DLIBRARY -fPIC -shared %s -Wl,-rpath,%build/lib/backstop -o %t.so
// RUN: %clang_plain -g %s -o %t && %run %t %t.so | FileCheck %s --check-prefixes=CHECK,LIBRARY
// RUN: %clang_shadowstack -g %s -o %t && %run %t %t.so | FileCheck %s --check-prefixes=CHECK,LIBRARY
// RUN: %run %t %t.so in-host | FileCheck %s
// RUN: %run BACKSTOP_OPTIONS=help=1 %t %t.so | grep -c 'Available flags' | grep -x 1
// CHECK: the library's handler ran
// CHECK: #0 {{.*}} in hijack {{.*}}hijack.h
// LIBRARY-NEXT: #1 {{.*}} in fail {{.*}}library.c
// CHECK-NEXT: in main {{.*}}library.c
// CHECK: KILLED BY SIGABRT

#include "hijack.h"

#include <dlfcn.h>
#include <stdio.h>

#ifdef LIBRARY
#include <backstop/backstop.h>

static int handle(const struct backstop_violation *Violation) {
  (void)Violation;
  fputs("the library's handler ran\n", stderr);
  return BACKSTOP_PRINT_REPORT;
}

__attribute__((constructor)) static void install(void) {
  __backstop_set_violation_handler(handle);
}

__attribute__((disable_tail_calls)) void fail(void) { hijack(); }
#else
int main(int Argc, char **Argv) {
  void *Library = dlopen(Argv[1], RTLD_NOW);
  if (Argc > 2)
    hijack();
  ((void (*)(void))dlsym(Library, "fail"))();
  return 0;
}
#endif
