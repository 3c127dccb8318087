// Start-up refuses a module whose code it cannot guard, and says why.
//
// RUN: %clang_xom %checks -c %s -o %t.o
// RUN: %clang_xom %checks %t.o -o %t && %t
// RUN: %run %t squat | FileCheck %s --check-prefix=TAKEN
// TAKEN: ERROR: Backstop: cannot-guard-code: {{.*}} other memory was mapped there
// TAKEN: KILLED BY SIGABRT
//
// DEFINE: %{damaged} = %python %S/Inputs/damage.py %t %t.bad
// RUN: %{damaged} no-relro && %run %t.bad | FileCheck %s -DWHY="no RELRO"
// RUN: %{damaged} executable-data && %run %t.bad | FileCheck %s -DWHY="outside the code region"
// RUN: %{damaged} writable-code && %run %t.bad | FileCheck %s -DWHY="writable and executable"
// RUN: %{damaged} long-header && %run %t.bad | FileCheck %s -DWHY="lies in the code region"
// CHECK: ERROR: Backstop: bad-code-layout: cannot protect the code of {{.*}}[[WHY]]
// CHECK: KILLED BY SIGABRT

#include "Inputs/code.h"

#include <sys/mman.h>

extern const char __backstop_xom_bound[];
extern void *__libc_stack_end;

static void nothing(void) {}

// A resolver runs before start-up. The stack begins with the argument count.
static void *resolve(void) {
  long Call = *(long *)__libc_stack_end > 1 ? SYS_mmap : SYS_getpid;
  __asm__ volatile("mov %4, %%r10; xor %%r9d, %%r9d; syscall"
                   : "+a"(Call)
                   : "D"((long)__backstop_xom_bound - (3 << 19)), "S"(4096L),
                     "d"((long)PROT_READ),
                     "i"(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED)
                   : "rcx", "r9", "r10", "r11", "memory");
  return nothing;
}
void indirect(void) __attribute__((ifunc("resolve")));

int main(void) { indirect(); }
