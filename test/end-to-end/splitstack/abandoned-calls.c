// A call out of protected code that longjmp has left is taken for nothing else,
// although its parked pointer stays in the mirror.
//
// RUN: %clang_splitstack -O2 %s -o %t && %t

#include "require.h"

#include <setjmp.h>
#include <signal.h>

#define NOINLINE __attribute__((noinline, disable_tail_calls))
#define PLAIN __attribute__((disable_sanitizer_instrumentation)) NOINLINE

static jmp_buf Target;
static volatile int Returns;

static void doNothing(int Unused) {}

PLAIN static void callBack(void (*volatile Function)(int)) { Function(0); }

NOINLINE static void jump(void) {
  char Padding[200];
  __asm__ volatile("" : : "r"(Padding));
  longjmp(Target, 1);
}

NOINLINE static void trapAt(int Depth) {
  // The lowest byte of the return address then looks like the top of a tag.
  __asm__ volatile(".p2align 8; .fill 128, 1, 0x90");
  if (Depth)
    trapAt(Depth - 1);
  else
    __asm__ volatile("int3");
  ++Returns;
}

// A handler starts when the return stack has just grown to the parked pointer.
static void growTowardsIt(void) {
  enum { Tags = 1 << 14, TagsInRound = 64, Depths = 24 };
  signal(SIGTRAP, doNothing);
  for (volatile int Step = 0; Step < Tags; ++Step) {
    if (Step % TagsInRound >= Depths) {
      callBack(doNothing);
      continue;
    }
    if (!setjmp(Target))
      jump();
    Returns = 0;
    trapAt(Step % TagsInRound);
    REQUIRE(Returns == Step % TagsInRound + 1);
  }
}

NOINLINE static void *findCaller(void) { return __builtin_return_address(0); }

PLAIN static void *findCallerBelow(int Size) {
  char Padding[Size];
  __asm__ volatile("" : : "r"(Padding));
  void *(*volatile Find)(void) = findCaller;
  return Find();
}

// Unprotected code makes a call with the stack pointer that the old one had.
PLAIN static void callFromItsPlace(void) {
  const void *Expected = findCallerBelow(1);
  for (volatile int Size = 1; Size < 1024; Size += 16) {
    if (!setjmp(Target))
      jump();
    REQUIRE(findCallerBelow(Size) == Expected);
  }
}

int main(void) {
  growTowardsIt();
  callFromItsPlace();
}
