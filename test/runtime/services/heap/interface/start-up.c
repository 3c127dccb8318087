// The heap works, and obeys its options, before and after everything else.
//
// RUN: %clang_heap -fno-builtin %s -o %t
// RUN: %heap BACKSTOP_OPTIONS=%heap_options:heap_check_size=0 %t | FileCheck %s
// CHECK: freed at exit
// RUN: %run %heap %t | FileCheck %s --check-prefix=CHECKED
// CHECKED: ERROR: Backstop: new-delete-type-mismatch

#define _GNU_SOURCE
#include "Inputs/expect.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming)
__attribute__((weak)) void free_sized(void *, size_t);

static void *Early;

static void allocate(void) { free(malloc(100)); }

static void preinit(void) {
  Early = calloc(1, 11);
  free_sized(malloc(64), 8);
  // A failed look-up allocates its message.
  EXPECT(!dlsym(RTLD_DEFAULT, "missing") && dlerror());
  EXPECT(!pthread_atfork(allocate, allocate, allocate));
}

__attribute__((section(".preinit_array"),
               used)) static void (*Preinit)(void) = preinit;

static void forkAndWait(void) {
  int Status;
  pid_t Child = fork();
  if (!Child)
    _exit(0);
  EXPECT(waitpid(Child, &Status, 0) == Child && Status == 0);
}

__attribute__((destructor)) static void finish(void) {
  forkAndWait();
  EXPECT(malloc_usable_size(Early) == 11);
  free(Early);
  puts("freed at exit");
}

int main(void) { forkAndWait(); }
