// While other threads write, a child sees small objects, large ones and globals
// as they all were at one moment. One thread holds libc's lock on the list of
// streams much of the time. The child's own children see the same.
//
// RUN: %compile
// RUN: %oscar %t | FileCheck %s
// RUN: %run %t | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     EXITED WITH 0

#include "../Inputs/probe.h"

#include <stdatomic.h>

static atomic_long Global, *Counters[4];

// No counter is ever ahead of an earlier one, or more than 1 behind the first.
static void *count(void *Unused) {
  for (;;)
    for (size_t I = 0; I < LENGTH(Counters); ++I)
      ++*Counters[I];
  return Unused;
}

static void *useStreams(void *Unused) {
  for (;;)
    REQUIRE(fclose(fopen("/dev/null", "r")) == 0 && fflush(NULL) == 0);
  return Unused;
}

static void forkAmongThreads(int Depth) {
  for (size_t I = 0; I < LENGTH(Counters); ++I)
    *Counters[I] = 0;
  startThread(count, NULL);
  startThread(useStreams, NULL);
  while (!Global)
    sched_yield();
  for (int Round = 0; Round < 10; ++Round) {
    pid_t Child = Round >= 8 ? _Fork() : fork();
    if (Child == 0) {
      for (size_t I = 1; I < LENGTH(Counters); ++I)
        REQUIRE(*Counters[I - 1] >= *Counters[I]);
      REQUIRE(*Counters[0] - *Counters[LENGTH(Counters) - 1] <= 1);
      if (Depth && Round == 7)
        forkAmongThreads(Depth - 1);
      _exit(0);
    }
    awaitSuccess(Child);
  }
}

int main(void) {
  alarm(100);
  Counters[0] = malloc(32);
  for (int I = 0; I < 20000; ++I)
    create(200, 1);
  Counters[1] = &Global;
  Counters[2] = malloc(MIB);
  Counters[3] = malloc(400);
  forkAmongThreads(1);
  _exit(0);
}
