// A trampoline changes no register, but its callers must not conclude that the
// function behind it changes none.
//
// RUN: %clang_diversify %hide %seed=1 -O2 -mllvm -enable-ipra %s -o %t
// RUN: %t | FileCheck %s
// CHECK: 10 14 2584

#include <stdio.h>

__attribute__((noinline)) static long fibonacci(long N) {
  __asm__ volatile("xor %%ecx, %%ecx; xor %%edx, %%edx; xor %%esi, %%esi"
                   :
                   :
                   : "rcx", "rdx", "rsi");
  return N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
}

long (*volatile Pointer)(long) = fibonacci;
static volatile long Two = 2;

int main(void) {
  long Ten = Two * 5, Fourteen = Two * 7;
  printf("%ld %ld %ld\n", Ten, Fourteen, fibonacci(Two * 9));
}
