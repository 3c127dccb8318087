// Protected code that sets %gs is stopped before the shadow is used again.
//
// RUN: %clang_shadowstack -O2 -mfsgsbase %s -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s
// RUN: not --crash %t syscall %{check}
// RUN: not --crash %t unprotected %{check}
// RUN: not --crash %t assembly %{check}
// RUN: not --crash %t then-call %{check}
// RUN: %if fsgsbase %{ not --crash %t intrinsic %{check} %}
// CHECK: ERROR: Backstop: gs-in-use: the program has set the %gs base to 0x{{0*}}7e0000001000
// CHECK-NEXT: HINT: {{.*}}traditional
//
// If the slots then lie in mapped memory, the report of a live frame names the
// cause.
// RUN: env BACKSTOP_OPTIONS=symbolize=0 not --crash %t unseen 2>&1 | FileCheck %s --check-prefix=UNSEEN
// UNSEEN: ERROR: Backstop: return-address-mismatch
// UNSEEN: HINT: the program has set this thread's %gs base
//
// It may borrow the base around other code, and the remedy works.
// RUN: %caught %t borrow
// RUN: %clang_shadowstack %traditional -O2 -mfsgsbase %s -o %t && %caught %t then-call

#include "Inputs/shadow.h"

#include <immintrin.h>

#define SUBJECT __attribute__((noinline)) static

static const uintptr_t Own = 0x7e0000001000;

SUBJECT void bySyscall(void) { syscall(SYS_arch_prctl, ARCH_SET_GS, Own); }
SUBJECT void byIntrinsic(void) { _writegsbase_u64(Own); }

SUBJECT void byAssembly(void) {
  long Number = SYS_arch_prctl;
  __asm__ volatile("syscall"
                   : "+a"(Number)
                   : "D"((long)ARCH_SET_GS), "S"(Own)
                   : "rcx", "r11", "memory");
}

SUBJECT void thenCall(void) {
  syscall(SYS_arch_prctl, ARCH_SET_GS, Own);
  REQUIRE(descend(1) == 1);
}

SUBJECT void borrow(uintptr_t Old) {
  syscall(SYS_arch_prctl, ARCH_SET_GS, Own);
  getpid();
  syscall(SYS_arch_prctl, ARCH_SET_GS, Old);
}

// The slots stay within the mirror, where they read as zero.
__attribute__((disable_sanitizer_instrumentation)) SUBJECT void shift(void) {
  syscall(SYS_arch_prctl, ARCH_SET_GS, (segmentBase() & -4096UL) - (1UL << 20));
}

__attribute__((disable_sanitizer_instrumentation)) SUBJECT void take(void) {
  syscall(SYS_arch_prctl, ARCH_SET_GS, Own);
}

__attribute__((disable_tail_calls)) SUBJECT void callShift(void) { shift(); }

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  if (is(Argv[1], "syscall"))
    bySyscall();
  if (is(Argv[1], "intrinsic"))
    byIntrinsic();
  if (is(Argv[1], "assembly"))
    byAssembly();
  if (is(Argv[1], "then-call"))
    thenCall();
  if (is(Argv[1], "unprotected"))
    take();
  if (is(Argv[1], "unseen"))
    callShift();
  if (is(Argv[1], "borrow"))
    borrow(segmentBase());
  exercise();
  return 0;
}
