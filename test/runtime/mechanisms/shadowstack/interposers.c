// The runtime's pthread_create shares the name with other interposers.
//
// RUN: %clang_plain -O2 %S/Inputs/program.c -o %t && %hijacked %t thread
//
// The program's own.
// RUN: %clang_shadowstack -O2 %S/Inputs/program.c %s -o %t
// RUN: %caught %t thread | FileCheck %s
// RUN: %clang_shadowstack -O2 %S/Inputs/program.c %s -DWRAP -static -Wl,--wrap=pthread_create -o %t
// RUN: %caught %t thread | FileCheck %s
//
// A preloaded one, and SafeStack's. With these, shadow memory still goes back.
// RUN: %clang_plain -fPIC -shared %s -o %t.so
// RUN: %clang_shadowstack -O2 %S/release.c -o %t
// RUN: %caught env LD_PRELOAD=%t.so %t | FileCheck %s
// RUN: %clang_shadowstack -O2 -fsanitize=safe-stack %S/Inputs/program.c -o %t
// RUN: %caught %t thread
// RUN: %clang_shadowstack -O2 -fsanitize=safe-stack %S/Inputs/host.c -o %t
// RUN: %clang_shadowstack -O2 -fPIC -c %S/Inputs/library.c -o %t.o
// RUN: %clang_shadowstack -shared %t.o -o %t.so
// RUN: %t open=%t.so thread 1:callback 1:descend join released
//
// CHECK: interposed

#define _GNU_SOURCE
#include "Inputs/exercise.h"

#include <dlfcn.h>

#ifdef WRAP
__typeof__(pthread_create) __real_pthread_create;
#define NAME __wrap_pthread_create
#define NEXT __real_pthread_create
#else
#define NAME pthread_create
#define NEXT ((__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))
#endif

int NAME(pthread_t *Thread, const pthread_attr_t *Attr,
         void *(*Routine)(void *), void *Argument) {
  dprintf(STDOUT_FILENO, "interposed\n");
  return NEXT(Thread, Attr, Routine, Argument);
}
