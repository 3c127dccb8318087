// Non-local jumps abandon protected frames, millions of times and at no cost in
// memory. The frame that they land in is still protected.
//
// RUN: %compare %s -O0 | FileCheck %s
// RUN: %compare %s -O2 | FileCheck %s
// RUN: %compare %s -O2 -fPIC -D_FORTIFY_SOURCE=2 | FileCheck %s

#include "Inputs/nest.h"

#include <setjmp.h>
#include <signal.h>

static jmp_buf Buffer;
static sigjmp_buf SignalBuffer;
static void *BuiltinBuffer[5];

static void jump(void) { longjmp(Buffer, 1); }
static void jumpWithoutMask(void) { _longjmp(Buffer, 1); }
static void jumpBuiltin(void) { __builtin_longjmp(BuiltinBuffer, 1); }
static void jumpFromHandler(void) { siglongjmp(SignalBuffer, 1); }
static void raiseSignal(void) { raise(SIGUSR1); }
static void handler(int Signal) { nest(Signal % 3, jumpFromHandler); }

SUBJECT static int viaLongjmp(void) {
  if (!setjmp(Buffer))
    return nest(3, jump) < 0;
  ATTACK();
  return 1;
}

SUBJECT static int viaLongjmpWithoutMask(void) {
  if (!_setjmp(Buffer))
    return nest(3, jumpWithoutMask) < 0;
  ATTACK_FROM_CALLEE();
  return 1;
}

SUBJECT static int viaBuiltin(void) {
  if (!__builtin_setjmp(BuiltinBuffer))
    return nest(3, jumpBuiltin) < 0;
  ATTACK();
  return 1;
}

SUBJECT static int viaHandler(void) {
  if (!sigsetjmp(SignalBuffer, 1))
    return nest(3, raiseSignal) < 0;
  ATTACK();
  return 1;
}

// Landing must not adopt a return address that was overwritten before the jump.
SUBJECT static int overwrittenBeforeJump(void) {
  if (setjmp(Buffer))
    return 1;
  ATTACK_FROM_CALLEE();
  jump();
  return 0;
}

SUBJECT static int overwrittenBeforeBuiltinJump(void) {
  if (__builtin_setjmp(BuiltinBuffer))
    return 1;
  ATTACK_FROM_CALLEE();
  return nest(1, jumpBuiltin) < 0;
}

static long residentPages(void) {
  FILE *File = fopen("/proc/self/statm", "r");
  char Line[128];
  REQUIRE(File && fgets(Line, sizeof(Line), File));
  fclose(File);
  return strtol(strchr(Line, ' '), NULL, 10);
}

static long repeat(long Count, int (*Jump)(void)) {
  long Landed = 0;
  while (Count--)
    Landed += Jump();
  return Landed;
}

int main(void) {
  signal(SIGUSR1, handler);
  printf("%d\n", viaLongjmp() + viaLongjmpWithoutMask() + viaBuiltin() +
                     viaHandler() + overwrittenBeforeJump() +
                     overwrittenBeforeBuiltinJump());
  // CHECK: 6

  long Before = residentPages();
  printf("%ld\n", repeat(1000000, viaLongjmp) + repeat(1000000, viaBuiltin) +
                      repeat(100000, viaLongjmpWithoutMask) +
                      repeat(2000, viaHandler));
  // CHECK-NEXT: 2102000
  REQUIRE(residentPages() - Before < 256);
  return 0;
}
