// The unwinder finds main from every instruction of some protected code and of
// the libc calls in it, lazy binding included.

// DEFINE: %{check} = %s -o %t && %run BACKSTOP_OPTIONS=symbolize=0 %t | FileCheck %s
// RUN: %clang_shadowstack -O0 %{check}
// RUN: %clang_shadowstack -O2 -static %{check}
// CHECK: {{[1-9][0-9][0-9]+}} steps, 0 traces missed the caller
// CHECK-NEXT: EXITED WITH 0

#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

enum { TrapFlag = 0x100 };

static char Caller[32];
static volatile int Seen, Steps, Missed;

void __sanitizer_on_print(const char *Text) {
  Seen |= strstr(Text, Caller) != NULL;
}

static void onStep(int Signal) {
  (void)Signal;
  Seen = 0;
  __sanitizer_print_stack_trace(); // NOLINT(bugprone-signal-handler)
  ++Steps;
  Missed += !Seen;
}

static int compare(const void *A, const void *B) {
  return *(const int *)A - *(const int *)B;
}

__attribute__((noinline)) static void stepped(void) {
  int Values[] = {3, 1, 2};
  // A frame pointer keeps the unwind table right while the flags are pushed.
  unsigned long *Frame = __builtin_frame_address(0);
  snprintf(Caller, sizeof(Caller), "%012lx", Frame[1] - 1);
  __writeeflags(__readeflags() | TrapFlag);
  qsort(Values, 3, sizeof(int), compare);
  __writeeflags(__readeflags() & ~TrapFlag);
}

int main(void) {
  __sanitizer_set_report_fd((void *)(long)open("/dev/null", O_WRONLY));
  signal(SIGTRAP, onStep);
  stepped();
  printf("%d steps, %d traces missed the caller\n", Steps, Missed);
  return 0;
}
