// The runtime has no initialised thread-local data, which GNU ld 2.40 cannot
// combine with a program's over-aligned data.
//
// DEFINE: %{build} = -O2 -fuse-ld=bfd %s -o %t
// RUN: %clang_shadowstack %{build} && %t
// RUN: %clang_shadowstack -fPIC %{build} && %t
// RUN: %clang_shadowstack %traditional %{build} && %t
// RUN: %backstop_clang -fsanitize=splitstack,xom,diversify,freeguard %{build} && %t
// RUN: %backstop_clang -fsanitize=oscar %{build} && %t
// RUN: llvm-readelf -S %build/lib/backstop/libbackstop-*.[ao] | FileCheck %s --implicit-check-not=.tdata
// CHECK: .tbss

#include <stdint.h>

static _Thread_local _Alignas(1 << 14) char Aligned[64];

int main(void) {
  char *volatile Address = Aligned;
  *Address = 1;
  return (uintptr_t)Address % (1 << 14) != 0;
}
