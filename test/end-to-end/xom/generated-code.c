// A JIT may write, read and run its own code, and copy templates from ours.
//
// RUN: %clang_xom -O2 %s -o %t && %t | FileCheck %s
// RUN: %clang_xom -O2 -fsanitize=shadowstack -fPIC %s -o %t && %t | FileCheck %s
// RUN: %clang_xom -O2 %checks -static %s -o %t && %t | FileCheck %s

#include <backstop/backstop.h>
#include <stdio.h>
#include <sys/mman.h>

__asm__(".text\nTemplate: mov $0, %eax; ret");
extern const char Template[];

int main(void) {
  volatile unsigned char *Code = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  __backstop_copy_code((void *)Code, Template, 6);
  Code[1] = 42;
  mprotect((void *)Code, 4096, PROT_READ | PROT_EXEC);
  // CHECK: b8 42
  int Result = ((int (*)(void))Code)();
  printf("%x %d\n", Code[0], Result);
}
