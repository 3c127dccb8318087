// The callee that the compiler sees is harmless, but the linker or the loader
// swaps in one that overwrites its caller's return address.
//
// RUN: rm -rf %t && mkdir %t
// RUN: %clang_plain -O2 -fPIC -DREPLACEMENT=harmless -c %s -o %t/strong.o
// RUN: %clang_plain -O2 -DREPLACEMENT=__wrap_harmless -c %s -o %t/wrap.o
//
// DEFINE: %{args} =
// DEFINE: %{both} = %clang_plain -O2 %{args} -o %t/plain && %clang_shadowstack -O2 %{args} -o %t/protected && \
// DEFINE:   %t/plain | FileCheck %s --check-prefix=CONTROL && not --crash %t/protected 2>&1 | FileCheck %s
//
// REDEFINE: %{args} = %s -DWEAK %t/strong.o
// RUN: %{both}
// REDEFINE: %{args} = %s %t/wrap.o -fuse-ld=lld -Wl,--wrap=harmless
// RUN: %{both}
// REDEFINE: %{args} = %s %t/wrap.o -fuse-ld=lld -Wl,--wrap=harmless -flto
// RUN: %{both}
// REDEFINE: %{args} = %t/strong.o %s -Wl,--allow-multiple-definition
// RUN: %{both}
//
// The library holds main too, and the executable only the replacement.
// RUN: %clang_plain -O2 -fPIC -shared %s -o %t/libcaller.so
// RUN: %clang_plain %t/strong.o %t/libcaller.so -o %t/host
// RUN: %t/host | FileCheck %s --check-prefix=CONTROL
// RUN: %clang_shadowstack -O2 -fPIC -shared %s -o %t/libcaller.so
// RUN: not --crash %t/host 2>&1 | FileCheck %s
//
// CONTROL: HIJACKED
// CHECK: ERROR: Backstop: return-address-mismatch

#include "hijack.h"

#ifdef REPLACEMENT
void REPLACEMENT(void *volatile *Slot) { *Slot = (void *)hijacked; }
#else
#ifdef WEAK
__attribute__((weak))
#endif
__attribute__((noinline)) void harmless(void *volatile *Slot) {
  __asm__ volatile("" : : "r"(Slot) : "memory");
}

__attribute__((noinline, disable_tail_calls)) static void caller(void) {
  harmless(RETURN_SLOT());
}

int main(void) {
  caller();
  return 1;
}
#endif
