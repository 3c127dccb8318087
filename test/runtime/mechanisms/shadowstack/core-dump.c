// The mirror stays out of core dumps, which still hold the stack.
//
// REQUIRES: core-files
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_shadowstack -O2 %s -o program
// RUN: not --crash prlimit --core=67108864 ./program > addresses
// RUN: sh -c 'mv core* dump'
// RUN: llvm-readelf -l dump >> addresses && FileCheck %s < addresses
//
// The columns are the offset, two addresses, the size in the file, and the size
// in memory.
// CHECK: stack page [[STACK:0x[0-9a-f]+]]
// CHECK: LOAD {{0x[0-9a-f]+ 0x[0-9a-f]+ 0x0+}} 0x000000 0x400000002000 RW
// CHECK: LOAD {{0x[0-9a-f]+}} [[STACK]] {{0x0+}} 0x001000 0x001000

#include "Inputs/shadow.h"

int main(void) {
  exercise();
  // A page of the stack, set apart so that it has a line of its own.
  char Frame[3 * 4096];
  uintptr_t Page = ((uintptr_t)Frame + 4095) & -4096UL;
  REQUIRE(!mprotect((void *)Page, 4096, PROT_READ));
  dprintf(STDOUT_FILENO, "stack page 0x%016lx\n", Page);
  abort();
}
