// Runs kernel code in a process. This file plays the kernel: it lays out a
// stack with a guarded shadow, and reads the trap of a failed check.
//
// DEFINE: %{flags} = -mcmodel=kernel -fno-pie -mno-red-zone -mstack-alignment=8 -mno-sse -DKERNEL -c %s -o %t.o
// DEFINE: %{link} = %clang_plain -I%root -no-pie -x c++ %s -x none %t.o -o %t
// RUN: %clang_plain -O2 %{flags} && %{link}
// RUN: %t calls | FileCheck %s --check-prefix=CONTROL
// RUN: %t leaf | FileCheck %s --check-prefix=CONTROL
// CONTROL: diverted
//
// DEFINE: %{test} = %{link} && %t none | FileCheck %s --check-prefix=SOUND && \
// DEFINE:   %t calls | FileCheck %s && %t leaf | FileCheck %s
// RUN: %clang_shadowstack -O0 %{flags} && %{test}
// RUN: %clang_shadowstack -O2 %{flags} && %{test}
// RUN: %clang_shadowstack -Os -fno-sanitize-shadowstack-elide %{flags} && %{test}
// RUN: %clang_shadowstack -O2 -mretpoline -fcf-protection=branch -fzero-call-used-regs=used-gpr %{flags} && %{test}
// SOUND: fibonacci 6765
// CHECK: violation: found the landing, expected the caller

#ifdef KERNEL

void landing(void);
void note(long Value);
void *TrueReturn;

__attribute__((noinline)) static long fibonacci(long N) {
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}

__attribute__((noinline)) void store(void *volatile *Slot) {
  TrueReturn = *Slot;
  *Slot = (void *)landing;
}

__attribute__((noinline)) void calls(void) {
  store((void **)__builtin_frame_address(0) + 1);
  note(0);
}

__attribute__((noinline)) void leaf(long Index) {
  void *volatile *Slot = (void **)__builtin_frame_address(0) + Index;
  TrueReturn = *Slot;
  *Slot = (void *)landing;
}

void enter(int Mode) {
  if (Mode == 'c')
    calls();
  if (Mode == 'l')
    leaf(Mode - 'k');
  note(fibonacci(20));
}

#elif defined(__cplusplus)

#include "abi/Kernel.h"
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

extern "C" {
extern void *TrueReturn;
void enter(int Mode);

__attribute__((force_align_arg_pointer)) void note(long Value) {
  printf("fibonacci %ld\n", Value);
}

__attribute__((force_align_arg_pointer)) void landing() {
  puts("diverted");
  _exit(0);
}
}

static void onTrap(int, siginfo_t *, void *Context) {
  const greg_t *Regs = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs;
  const auto *Code = reinterpret_cast<const uint8_t *>(Regs[REG_RIP]);
  // This is ud1 (%rsp), with one of r8 to r15.
  if (memcmp(Code, "\x4c\x0f\xb9", 3) != 0 || (Code[3] & 0xc7) != 4)
    _exit(1);
  auto *Expected = reinterpret_cast<void *>(Regs[REG_R8 + (Code[3] >> 3)]);
  auto Found = *reinterpret_cast<void (**)()>(Regs[REG_RSP]);
  printf("violation: found %s, expected %s\n",
         Found == landing ? "the landing" : "something else",
         Expected == TrueReturn ? "the caller" : "something else");
  _exit(0);
}

int main(int, char **Argv) {
  constexpr size_t Size = 0x4000;
  constexpr size_t Distance = backstop::kernel::ShadowDistance;
  setvbuf(stdout, nullptr, _IOLBF, 0);
  auto *Stack =
      static_cast<char *>(mmap(nullptr, Distance + 2 * Size, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mprotect(Stack, Size, PROT_READ | PROT_WRITE) ||
      mprotect(Stack + Distance, Size, PROT_READ | PROT_WRITE))
    return 1;

  static char ForSignals[0x20000];
  stack_t Alternate = {ForSignals, 0, sizeof(ForSignals)};
  struct sigaction Action = {};
  Action.sa_sigaction = onTrap;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaltstack(&Alternate, nullptr);
  sigaction(SIGILL, &Action, nullptr);

  ucontext_t Main, Task;
  getcontext(&Task);
  Task.uc_stack = {Stack, 0, Size};
  Task.uc_link = &Main;
  makecontext(&Task, reinterpret_cast<void (*)()>(enter), 1, Argv[1][0]);
  return swapcontext(&Main, &Task);
}

#endif
