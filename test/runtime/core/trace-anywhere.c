// The unwinder finds main from every instruction of some protected code and of
// the libc calls in it, lazy binding included. The loader's frame for that is
// based on rbx. It has room for the vector registers, of which the processor
// writes only some, so the rest holds whatever was on the stack before.

// DEFINE: %{check} = %s -o %t && %run BACKSTOP_OPTIONS=symbolize=0 %t | FileCheck %s
// RUN: %clang_shadowstack -O0 %{check}
// RUN: %run BACKSTOP_OPTIONS=symbolize=0 GLIBC_TUNABLES=glibc.cpu.hwcaps=-XSAVEC %t | FileCheck %s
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

// Calls a function from a frame that is like the loader's on any processor. The
// stale word is the return address of a call through a pointer, which could
// have led anywhere, in a function that ends a trace.
void callOverStaleAddress(void (*Function)(void));
__asm__(".pushsection .text\n"
        "callOverStaleAddress: .cfi_startproc\n"
        "  push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
        "  mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
        "  lea 1f(%rip), %rax; push %rax; push %rax\n"
        "  call *%rdi\n"
        "  mov %rbx, %rsp; .cfi_def_cfa_register %rsp\n"
        "  pop %rbx; .cfi_def_cfa_offset 8; .cfi_restore %rbx\n"
        "  ret; .cfi_endproc\n"
        "  .cfi_startproc; .cfi_undefined %rip\n"
        "  call *%rax\n"
        "1: ud2; .cfi_endproc\n"
        ".popsection");

static void sort(void) {
  int Values[] = {3, 1, 2};
  qsort(Values, 3, sizeof(int), compare);
}

__attribute__((noinline)) static void stepped(void) {
  // A frame pointer keeps the unwind table right while the flags are pushed.
  unsigned long *Frame = __builtin_frame_address(0);
  snprintf(Caller, sizeof(Caller), "%012lx", Frame[1] - 1);
  __writeeflags(__readeflags() | TrapFlag);
  callOverStaleAddress(sort);
  __writeeflags(__readeflags() & ~TrapFlag);
}

int main(void) {
  __sanitizer_set_report_fd((void *)(long)open("/dev/null", O_WRONLY));
  signal(SIGTRAP, onStep);
  stepped();
  printf("%d steps, %d traces missed the caller\n", Steps, Missed);
  return 0;
}
