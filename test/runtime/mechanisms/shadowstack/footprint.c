// Start-up writes to no page of the executable but its three read-only ones.
//
// RUN: %clang_plain -O2 %s -o %t.plain && %t.plain > %t.pages
// RUN: %clang_shadowstack -O2 %s -o %t && %t >> %t.pages
// RUN: FileCheck %s < %t.pages
// CHECK: [[#PLAIN:]] pages
// CHECK-NEXT: [[#PLAIN + 3]] pages

#include "Inputs/exercise.h"

#include <fcntl.h>
#include <stdint.h>

extern char __bss_start[];
extern char _end[]; // NOLINT(readability-identifier-naming)

int main(void) {
  const uint64_t Exclusive = 1UL << 56; // Not so for the shared zero page.
  int Map = open("/proc/self/pagemap", O_RDONLY);
  int Written = 0;
  for (uintptr_t Page = (uintptr_t)__bss_start / 4096 + 1;
       Page * 4096 < (uintptr_t)_end; ++Page) {
    uint64_t Entry;
    REQUIRE(pread(Map, &Entry, sizeof(Entry), Page * sizeof(Entry)) > 0);
    Written += (Entry & Exclusive) != 0;
  }
  printf("%d pages\n", Written);
  return 0;
}
