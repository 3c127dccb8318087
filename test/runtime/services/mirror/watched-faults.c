// An allocator leaves SIGSEGV in the mask of a handler. It is taken out when
// the mirror comes to need faults.
//
// RUN: %backstop_clang -fsanitize=shadowstack,freeguard -O1 %s -o %t
// RUN: %run %t | FileCheck %s
// CHECK:      blocked 1, reported 1
// CHECK-NEXT: blocked 0, reported 1
// CHECK-NEXT: EXITED WITH 0

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static unsigned long kernelMask(void) {
  unsigned long Mask = 0;
  long Result = SYS_rt_sigprocmask;
  register long Size __asm__("r10") = sizeof(Mask);
  __asm__ volatile("syscall"
                   : "+a"(Result)
                   : "D"(SIG_BLOCK), "S"(0L), "d"(&Mask), "r"(Size)
                   : "rcx", "r11", "memory");
  return Mask;
}

static void show(int Signal) {
  struct sigaction Action;
  sigaction(Signal, NULL, &Action);
  printf("blocked %lu, reported %d\n", kernelMask() >> (SIGSEGV - 1) & 1,
         sigismember(&Action.sa_mask, SIGSEGV));
}

int main(void) {
  struct sigaction Action = {.sa_handler = show};
  sigfillset(&Action.sa_mask);
  sigaction(SIGUSR1, &Action, NULL);
  raise(SIGUSR1);
  setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
  raise(SIGUSR1);
}
