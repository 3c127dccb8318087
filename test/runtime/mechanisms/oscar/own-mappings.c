// The program's own mappings do not bring a freed object's addresses back, unless
// it insists, as with MAP_FIXED. Hints elsewhere are taken.
//
// RUN: %compile
// RUN: %strict %t
// RUN: %run %t | FileCheck %s --check-prefix=CONTROL
// RUN: %link -static && %strict --linked %t
// RUN: %link -fsanitize=shadowstack && %strict --linked %t
// CONTROL: failed: faults(

#include "Inputs/probe.h"

#include <sys/shm.h>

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

  // The machine may have no segments.
  const int Segment = shmget(IPC_PRIVATE, MIB, 0600);
  REQUIRE(Segment < 0 || (shmat(Segment, NULL, 0) != MAP_FAILED &&
                          shmctl(Segment, IPC_RMID, NULL) == 0));
  REQUIRE(shmat(Segment, Page, 0) == MAP_FAILED);
  REQUIRE(syscall(SYS_shmat, Segment, Page, 0) == -1);

  void *Moving = mmap(NULL, PAGE, PROT_READ, Flags, -1, 0);
  mremap(Moving, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, Page);
  REQUIRE(faults(Freed));
  REQUIRE(mmap(Page, PAGE, PROT_READ, Flags | MAP_FIXED, -1, 0) == Page);
  REQUIRE(mremap(Page, PAGE, 2 * PAGE, 0) == MAP_FAILED && errno == ENOMEM);
  REQUIRE(syscall(SYS_mremap, Page, PAGE, 2 * PAGE, 0) == -1);
  REQUIRE(mremap(Page, PAGE, 2 * PAGE, MREMAP_MAYMOVE) != MAP_FAILED);
  REQUIRE(faults(Freed) && faults(Freed + PAGE));

  void *Elsewhere = mmap(NULL, MIB, PROT_READ, Flags, -1, 0);
  REQUIRE(munmap(Elsewhere, MIB) == 0);
  REQUIRE(mmap(Elsewhere, PAGE, PROT_READ, Flags, -1, 0) == Elsewhere);
  void *Live = valloc(PAGE);
  REQUIRE(mmap(Live, PAGE, PROT_READ, Flags | MAP_FIXED, -1, 0) == Live);
}
