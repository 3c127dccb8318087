// A label that no goto leads to is hidden like the others.
//
// RUN: %clang_plain -O2 %s -o %t && %t | FileCheck %s --check-prefix=PLAIN
// RUN: %clang_diversify -O2 %hide %seed=1 %s -o %t && %t | FileCheck %s
// PLAIN: points into the program
// CHECK: points elsewhere

#include <stdio.h>

// NOLINTNEXTLINE(readability-identifier-naming): the linker defines them.
extern const char __ehdr_start[], _end[];

__attribute__((noinline)) static void show(const char *Label) {
  puts(Label >= __ehdr_start && Label < _end ? "points into the program"
                                             : "points elsewhere");
}

int main(void) {
  static void *volatile Table[] = {&&here};
  show(Table[0]);
here:
  return 0;
}
