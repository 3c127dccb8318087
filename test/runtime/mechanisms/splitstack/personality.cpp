// An exception that passes from unprotected code to protected code does not
// trust the r14 which that code saved.
//
// RUN: %clangxx_splitstack -O2 %s -o %t && %run %t | FileCheck %s
// RUN: %clangxx_splitstack -O2 %s -static -o %t && %run %t | FileCheck %s
// RUN: %if llvm-libunwind %{ %clangxx_splitstack -O2 %s -l:libunwind.so.1 -o %t && %run %t | FileCheck %s %}
// CHECK: caught 1
// CHECK-NEXT: caught 2
// CHECK-NEXT: EXITED WITH 0
//
// Without the routine, the overwritten copy ends the search for a handler.
// RUN: %clangxx_splitstack -O2 %s -Wl,--defsym=__backstop_splitstack_personality=doNothing -o %t
// RUN: %run %t | FileCheck %s --check-prefix=CONTROL --implicit-check-not=caught
// CONTROL: KILLED BY
//
// pthread_exit unwinds with libgcc_s, whose contexts this program's own copy of
// the unwinder must not be given.
// RUN: %clangxx_splitstack -O2 %s -static-libgcc -static-libstdc++ -o %t && %run %t exit \
// RUN:   | FileCheck %s --check-prefix=EXIT
// EXIT: EXITED WITH 0

#include "Inputs/split.h"

extern "C" {
void *Forged[4];
void callWithForgedCopy(void (*Thrower)());
}

asm(R"(
  .text
callWithForgedCopy:
  .cfi_startproc
  push %r14
  .cfi_adjust_cfa_offset 8
  .cfi_offset %r14, -16
  lea Forged(%rip), %rax
  mov %rax, (%rsp)
  call *%rdi
  ud2
  .cfi_endproc

  .globl doNothing
doNothing:
  mov $8, %eax # _URC_CONTINUE_UNWIND
  ret
)");

template <int Value> static void raise() { throw Value; }

NOINLINE static void catchFrom(void (*Thrower)()) {
  try {
    callWithForgedCopy(Thrower);
  } catch (int Value) {
    printf("caught %d\n", Value);
  }
}

NOINLINE static void *exitThread(void *Argument) { pthread_exit(Argument); }

int main(int Argc, char **) {
  if (Argc > 1) {
    runThread(exitThread, nullptr);
    return 0;
  }
  catchFrom(raise<1>);
  catchFrom(raise<2>);
}
