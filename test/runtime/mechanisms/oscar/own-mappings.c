// The program's own mmap does not bring a freed object's addresses back, unless
// it insists with MAP_FIXED. Hints elsewhere are taken.
//
// RUN: %compile
// RUN: %strict %t
// RUN: %run %t | FileCheck %s --check-prefix=CONTROL
// RUN: %link -static && %strict --linked %t
// RUN: %link -fsanitize=shadowstack && %strict --linked %t
// CONTROL: failed: faults(

#include "Inputs/probe.h"

enum { Flags = MAP_PRIVATE | MAP_ANONYMOUS };

int main(void) {
  char *Freed = malloc(MIB);
  void *Page = (void *)pageOf((uintptr_t)Freed);
  free(Freed);
  REQUIRE(mmap(Page, MIB, PROT_READ, Flags, -1, 0) != MAP_FAILED);
  REQUIRE(syscall(SYS_mmap, Page, MIB, PROT_READ, Flags, -1, 0L) != -1);
  REQUIRE(faults(Freed));
  REQUIRE(mmap(Page, MIB, PROT_READ, Flags | MAP_FIXED_NOREPLACE, -1, 0) ==
              MAP_FAILED &&
          errno == EEXIST);

  void *Elsewhere = mmap(NULL, MIB, PROT_READ, Flags, -1, 0);
  REQUIRE(munmap(Elsewhere, MIB) == 0);
  REQUIRE(mmap(Elsewhere, PAGE, PROT_READ, Flags, -1, 0) == Elsewhere);
  void *Live = valloc(PAGE);
  REQUIRE(mmap(Live, PAGE, PROT_READ, Flags | MAP_FIXED, -1, 0) == Live);
}
