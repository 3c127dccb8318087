// setjmp still gets a plain call once the load of its address has been hoisted
// out of a loop.
//
// RUN: %clang_splitstack -O2 -fno-plt %s -o %t && %t
// RUN: %clang_splitstack -O2 -mcmodel=large -fPIC %s -o %t && %t

#include <setjmp.h>

static jmp_buf Target;

__attribute__((noinline)) static void jump(void) { longjmp(Target, 1); }

int main(void) {
  volatile int Jumps = 0;
  while (Jumps < 100) {
    if (!setjmp(Target))
      jump();
    ++Jumps;
  }
}
