// A thread gets through a crossing although a signal comes after each of its
// instructions, and each handler leaves a call that never came back.
//
// RUN: %clang_plain -O2 %s -o %t.plain && %t.plain
// RUN: %clang_splitstack -O2 %s -o %t && %t

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { TrapFlag = 0x100, MostSteps = 50000 };
static volatile sig_atomic_t Steps;

static void onStep(int Signal) {
  (void)Signal;
  if (++Steps > MostSteps)
    _exit(2);
  jmp_buf Here;
  // NOLINTBEGIN(bugprone-signal-handler)
  if (!_setjmp(Here))
    _longjmp(Here, 1);
  // NOLINTEND(bugprone-signal-handler)
}

static int compare(const void *Left, const void *Right) {
  return *(const int *)Left - *(const int *)Right;
}

int main(void) {
  static char Memory[1 << 17];
  stack_t Stack = {.ss_sp = Memory, .ss_size = sizeof Memory};
  struct sigaction Action = {.sa_handler = onStep, .sa_flags = SA_ONSTACK};
  if (sigaltstack(&Stack, NULL) || sigaction(SIGTRAP, &Action, NULL))
    return 1;
  int Numbers[] = {3, 1, 2};
  // The first call binds the symbol.
  qsort(Numbers, 1, sizeof *Numbers, compare);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TrapFlag);
  qsort(Numbers, 3, sizeof *Numbers, compare);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TrapFlag);
  return !(Steps > 10 && Numbers[0] == 1 && Numbers[2] == 3);
}
