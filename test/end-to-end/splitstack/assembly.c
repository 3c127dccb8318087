// Inline assembly sees the data stack in rsp. It may use r14, but not for an
// operand.
//
// RUN: %clang_plain -O2 -I%build/include %s -o %t && %t
// RUN: %clang_splitstack -O0 %s -o %t && %t
// RUN: %clang_splitstack -O2 %s -o %t && %t
// RUN: %clang_splitstack -O2 -fno-omit-frame-pointer %isolate %s -o %t && %t
// RUN: not %clang_splitstack -O2 -DOPERAND -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=OPERAND
// RUN: not %clang_splitstack -O2 -DFLAGS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FLAGS

#include <assert.h>
#include <backstop/backstop.h>

#define SUBJECT __attribute__((noinline, used))

SUBJECT static long seesItsFrame(void) {
  volatile char Local = 0;
  long Sp;
  __asm__ volatile("mov %%rsp, %0" : "=r"(Sp));
  return __builtin_labs((long)&Local - Sp) < 256;
}

SUBJECT static long clobbers(long X) {
  if (X)
    __asm__("lea 1(%0), %%r14; mov %%r14, %0" : "+r"(X) : : "r14");
  return X;
}

SUBJECT static long clobbersAll(long X) {
  volatile char *Dynamic = __builtin_alloca(X);
  *Dynamic = 5;
  __asm__ volatile("xor %%r14d, %%r14d; xor %%ebp, %%ebp" ::
                       : "r12", "r14", "rbp");
  return *Dynamic + clobbers(X);
}

SUBJECT static long borrows(long X) {
  __asm__("xchg %0, %%R14; inc %%R14; xchg %0, %%R14" : "+r"(X));
  return X;
}

// The byte registers of rax to rdx cannot be used together with r14.
SUBJECT static long highByte(unsigned Value) {
  volatile unsigned char Bytes[2];
  Bytes[1] = Value >> 8;
  return Bytes[1];
}

#ifndef OPERAND
BACKSTOP_NO_SPLITSTACK
#endif
static long hasOperand(long X) {
  register long Fourteen __asm__("r14") = X;
  // OPERAND: assembly.c:[[@LINE+1]]:{{.*}} error: -fsanitize=splitstack reserves r14
  __asm__("inc %0" : "+r"(Fourteen));
  return Fourteen;
}

#ifdef FLAGS
// FLAGS: error: -fsanitize=splitstack cannot protect 'setsFlags': assembly that names r14
int setsFlags(long X) {
  int IsZero;
  __asm__("mov %1, %%r14; test %%r14, %%r14"
          : "=@ccz"(IsZero)
          : "r"(X)
          : "r14");
  return IsZero;
}
#endif

int main(int Argc, char **Argv) {
  (void)Argv;
  assert(seesItsFrame());
  assert(clobbers(Argc - 1) == 0 && clobbers(Argc) == 2);
  assert(clobbersAll(Argc) == 7);
  assert(borrows(Argc) == 2 && hasOperand(Argc) == 2);
  assert(highByte(Argc * 0x1234) == 0x12);
}
