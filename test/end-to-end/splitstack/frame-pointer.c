// A saved frame pointer that has been changed moves the data stack, but has no say
// in where its function goes next. The control returns to a forged frame.
//
// RUN: %backstop_clang -O2 -I%build/include %s -o %t && %t | FileCheck %s --check-prefix=CONTROL
// RUN: %clang_splitstack -O2 %s -o %t && %t | FileCheck %s
// RUN: %clang_splitstack -O2 -DSHIFT=1 %s -o %t && %t | FileCheck %s
// CONTROL: elsewhere
// CHECK: returned

#include <backstop/backstop.h>
#include <unistd.h>

#ifndef SHIFT
#define SHIFT (-64)
#endif

static void elsewhere(void) { _exit(write(1, "elsewhere\n", 10) != 10); }
static void (*volatile Elsewhere)(void) = elsewhere;

__attribute__((noinline)) static void spoil(void) {
  *(volatile long *)__builtin_frame_address(0) += SHIFT;
}

__attribute__((noinline)) static void victim(int Count) {
  typedef void (*volatile Slot)(void);
  Slot *Frame = (Slot *)__builtin_alloca(Count * sizeof(Slot));
  for (int I = 0; I != Count; ++I)
    Frame[I] = Elsewhere;
  spoil();
  // The boundary keeps the target of a tail call there.
  __asm__ volatile("mov %0, %%r11" : : "m"(Elsewhere) : "r11");
}
static void (*volatile Victim)(int) = victim;

BACKSTOP_NO_SPLITSTACK int main(void) {
  Victim(32);
  __asm__ volatile("and $-16, %rsp");
  _exit(write(1, "returned\n", 9) != 9);
}
