// A stack trace is whole wherever a signal stops the program: in either state,
// in the routines between protected and other code, and in a check's slow path.
//
// RUN: %clang_splitstack -O2 %isolate %s -o %t && %t 2> /dev/null

#include "Inputs/split.h"

#include <backstop/backstop.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <sys/mman.h>

static char Outer[32];
static volatile int Steps, WholeTraces;

void __sanitizer_on_print(const char *Text) {
  WholeTraces += strstr(Text, Outer) != NULL;
}

static void onStep(int Signal) {
  Steps += Signal == SIGTRAP;
  __sanitizer_print_stack_trace();
}

static volatile int *volatile Low;

NOINLINE static int callBack(int Value) {
  asm volatile("nop" : : : "memory");
  return Value + *Low;
}

BACKSTOP_NO_SPLITSTACK NOINLINE static int other(int (*volatile Next)(int)) {
  return Next(1);
}

NOINLINE static int stepThrough(void) {
  // A frame's address in a trace lies within its call.
  snprintf(Outer, sizeof(Outer), "%lx ",
           (uintptr_t)__builtin_return_address(0) - 1);
  asm volatile("lea -128(%%rsp), %%rsp; pushf; orl $0x100, (%%rsp); popf\n"
               "lea 128(%%rsp), %%rsp" ::
                   : "memory");
  int Result = other(callBack);
  asm volatile("lea -128(%%rsp), %%rsp; pushf; andl $~0x100, (%%rsp); popf\n"
               "lea 128(%%rsp), %%rsp" ::
                   : "memory");
  return Result;
}

NOINLINE int main(void) {
  // An address below the mirror takes the slow path.
  Low = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1,
             0);
  sigaction(SIGTRAP, &(struct sigaction){.sa_handler = onStep}, NULL);
  REQUIRE(stepThrough() == 1);
  printf("%d of %d\n", WholeTraces, Steps);
  REQUIRE(Steps > 50 && WholeTraces == Steps);
}
