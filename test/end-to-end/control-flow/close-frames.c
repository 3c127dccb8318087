// Return addresses that are eight bytes apart would have overlapping shadow
// slots. Inline assembly cannot bring that about, and the flag that would is
// refused.
//
// RUN: %compare %s -O2 -mno-red-zone | FileCheck %s
// RUN: not %clang_shadowstack -O2 -mstack-alignment=8 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED
// REFUSED: error: {{.*}}its stack is aligned to less than 16 bytes

#include "Inputs/attack.h"

static long Calls;
static void countCall(void) { ++Calls; }
static void (*volatile Opaque)(void) = countCall;

SUBJECT static void inner(void) {
  Opaque();
  ATTACK();
}

static void (*volatile Inner)(void) = inner;

// With 8-byte alignment, this needs no frame.
SUBJECT static void outer(void) {
  Inner();
  ATTACK();
}

// The compiler sees no call here, so it would make no frame.
SUBJECT static void callsFromAssembly(void) {
  void (*Target)(void) = Inner;
  __asm__ volatile("call *%0"
                   : "+a"(Target)
                   :
                   : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc",
                     "memory");
  ATTACK();
}

int main(void) {
  outer();
  callsFromAssembly();
  // Unlike printf, this does not mind how the stack is aligned.
  return Calls != 2 || write(STDOUT_FILENO, "returned\n", 9) != 9;
  // CHECK: returned
}
