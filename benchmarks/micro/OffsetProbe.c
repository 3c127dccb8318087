//===- OffsetProbe.c - Time calls at this process's offset ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints the %gs base, the distance from a frame to its slot, and the best
// nanoseconds for a call of two copies of one function, the second never
// instrumented. They take turns, so a busy machine slows both, and a bad offset
// only the first. offsets.py starts it many times.
//
//===----------------------------------------------------------------------===//

#include <asm/prctl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { Depth = 12, Calls = (2 << Depth) - 1, Trials = 200 };

#define DEFINE_TREE(Name, ...)                                                 \
  __attribute__((noinline, aligned(64), __VA_ARGS__)) static uint64_t Name(    \
      uint64_t Level) {                                                        \
    volatile uint64_t Locals[4];                                               \
    Locals[Level % 4] = Level;                                                 \
    if (Level == 0)                                                            \
      return 1;                                                                \
    uint64_t Left = Name(Level - 1);                                           \
    return (Left ^ Name(Level - 1)) + Locals[Level % 4];                       \
  }

DEFINE_TREE(subject, used)
DEFINE_TREE(reference, disable_sanitizer_instrumentation)

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec * 1e9 + (double)Time.tv_nsec;
}

int main(void) {
  uint64_t (*volatile Trees[])(uint64_t) = {subject, reference};
  double Best[] = {1e18, 1e18};
  for (int Trial = 0; Trial < 2 * Trials; ++Trial) {
    double Start = now();
    Trees[Trial % 2](Depth);
    double Time = now() - Start;
    if (Time < Best[Trial % 2])
      Best[Trial % 2] = Time;
  }
  uint64_t Base = 0;
#ifdef __SANITIZE_SHADOWSTACK__
  if (syscall(SYS_arch_prctl, ARCH_GET_GS, &Base) != 0)
    return 1;
#endif
  uint64_t Frame = (uint64_t)__builtin_frame_address(0);
  uint64_t Distance = Base + Frame / 2 - Frame;
  printf("%lx %lx %f %f\n", Base, Distance, Best[0] / Calls, Best[1] / Calls);
  return 0;
}
