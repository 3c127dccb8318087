// Whatever is written over the callers' frames, the report is completed.

// DEFINE: %{check} = %s -o %t && %run BACKSTOP_OPTIONS=symbolize=0 %t \
// DEFINE:   | grep -E 'ABORTING|signal' | FileCheck %s
// RUN: %clang_shadowstack -O0 %{check}
// RUN: %clang_shadowstack -O2 %{check}
// CHECK-COUNT-60: ==ABORTING{{[[:space:]]+}}ended with signal 6

#include "hijack.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>

static uint64_t Seed;
static uintptr_t *Limit;

static uint64_t next(void) {
  Seed = Seed * 6364136223846793005U + 1442695040888963407U;
  return Seed >> 24;
}

// Mostly values that an unwinder could take for a frame or a return address.
static uintptr_t damage(uintptr_t *At) {
  switch (next() % 6) {
  case 0:
    return next() << 24;
  case 1:
    return (uintptr_t)(At + next() % 64 - 32);
  case 2:
    return (uintptr_t)printf + next() % 4096;
  case 3:
    return At[next() % 32];
  case 4:
    return *At ^ (1 << next() % 16);
  default:
    return *At;
  }
}

__attribute__((noinline, disable_tail_calls)) static void descend(int Depth) {
  if (Depth) {
    descend(Depth - 1);
    return;
  }
  for (uintptr_t *At = __builtin_frame_address(0); At < Limit; ++At)
    *At = damage(At);
  OVERWRITE_RETURN_ADDRESS();
}

int main(int Argc, char **Argv) {
  Limit = (uintptr_t *)Argv + Argc;
  for (Seed = 0; Seed < 60; ++Seed) {
    if (!fork())
      descend(20);
    int Status;
    wait(&Status);
    fprintf(stderr, "ended with signal %d\n", WTERMSIG(Status));
  }
  return 0;
}
