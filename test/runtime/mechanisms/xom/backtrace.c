// libgcc's unwinder reads the code of a function without unwind information.
// That is answered without a report, from a handler that blocks all signals
// too. The same comparison elsewhere is a violation.
//
// REQUIRES: pkeys
// RUN: %clang_xom %pkeys -O1 -c %s -o %t.o
// RUN: llvm-objcopy --remove-section=.eh_frame %t.o
// RUN: %clang_xom %pkeys %t.o -fuse-ld=lld -o %t && %run %t nested | FileCheck %s
// RUN: %run BACKSTOP_OPTIONS=xom_all_modules=1:symbolize=0 %t | FileCheck %s
// RUN: %clang_xom %pkeys %t.o -static -o %t && %run %t | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     profiled
// CHECK:     stopped by a protection key

#include "Inputs/code.h"

#include <execinfo.h>
#include <signal.h>
#include <sys/time.h>

enum { Enough = 50 };
static volatile int Samples;

static void sample(int Signal) {
  void *Frames[16];
  REQUIRE(backtrace(Frames, 16) >= 1);
  // On a slow machine, a timer that ran on would leave main no time to stop it.
  if (Signal && ++Samples == Enough)
    setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
}

int main(int Argc, char **Argv) {
  struct sigaction Action = {.sa_handler = sample};
  sigfillset(&Action.sa_mask);
  sigaction(SIGALRM, &Action, NULL);
  sample(0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  // In a static program the unwinder takes a lock, and must not be interrupted.
  while (Samples < Enough)
    if (Argc > 1)
      sample(0);
  fputs("profiled\n", stderr);
  __asm__ volatile("cmpb $0x48, (%0)" : : "r"(Code) : "cc");
}
