// A core dump holds the threads' return stacks, and little else of the mirror.
//
// REQUIRES: core-files, gdb-python
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_splitstack -O2 -g %s -o program
// RUN: not --crash prlimit --core=134217728 --stack=8388608 ./program
// RUN: sh -c 'mv core* dump'
// RUN: gdb -nx -batch -ex 'thread apply all -ascending bt' program dump | FileCheck %s
// RUN: rm dump
// CHECK: in fail
// CHECK-NEXT: in runFailing
// CHECK: start_thread
// CHECK: await (
// CHECK-NEXT: in main

#include "Inputs/split.h"

static volatile bool IsWaiting;

NOINLINE static void fail(void) {
  while (!IsWaiting)
    continue;
  abort();
}

NOINLINE static void *runFailing(void *Argument) {
  fail();
  return Argument;
}

NOINLINE static void await(void) {
  IsWaiting = true;
  while (IsWaiting)
    pause();
}

NOINLINE int main(void) {
  pthread_t Thread;
  REQUIRE(!pthread_create(&Thread, NULL, runFailing, NULL));
  await();
}
