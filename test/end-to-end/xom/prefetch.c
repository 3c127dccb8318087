// A prefetch in inline assembly is no read, but a load beside it is.
//
// RUN: %clang_xom -O2 %s -o %t && not --crash %t 2>&1 | FileCheck %s
// CHECK-NOT: Backstop
// CHECK:     prefetched
// CHECK:     stopped by a range check

#include <stdio.h>

int main(void) {
  static char Byte;
  char *volatile Code = (char *)main, *volatile Data = &Byte;
  __asm__ volatile("prefetcht0 %0" : : "m"(*Code));
  __asm__ volatile("PREFETCHNTA %0\n\t" : "+m"(*Code));
  __asm__ volatile("prefetcht1 %0; cmpb $0, %1"
                   :
                   : "m"(*Code), "m"(*Data)
                   : "cc");
  fputs("prefetched\n", stderr);
  __asm__ volatile("prefetcht1 %0; cmpb $0, %0" : : "m"(*Code) : "cc");
}
