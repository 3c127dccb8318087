// Bitcode is protected by the linker, or the link fails.
//
// RUN: %clang_plain -O2 %s -o %t.plain && %t.plain | FileCheck %s --check-prefix=CONTROL
//
// DEFINE: %{lto} =
// DEFINE: %{check} = %clang_shadowstack -O2 %{lto} -c %s -o %t.o && \
// DEFINE:   %clang_shadowstack -O2 %{lto} -fuse-ld=lld -Rpass=shadowstack %t.o -o %t 2>&1 | FileCheck %s --check-prefix=REMARK && \
// DEFINE:   not --crash %t 2>&1 | FileCheck %s && \
// DEFINE:   llvm-nm %t | not grep -e codegen_guard -e not_loaded && \
// DEFINE:   not %clang_plain %{lto} -fuse-ld=lld %t.o -o %t 2>&1 | FileCheck %s --check-prefix=NO-PLUGIN && \
// DEFINE:   not %clang_plain %{lto} -fuse-ld=bfd %t.o -o %t 2>&1 | FileCheck %s --check-prefix=NO-PLUGIN
// REDEFINE: %{lto} = -flto=full
// RUN: %{check}
// REDEFINE: %{lto} = -flto=thin
// RUN: %{check}
//
// Machine code does not link without the runtime, even if it only traps.
// RUN: %clang_shadowstack -O2 -fPIC -fsanitize-trap=shadowstack -c %s -o %t.o
// RUN: not %clang_plain %t.o -o %t 2>&1 | FileCheck %s --check-prefix=NO-RUNTIME
// RUN: not %clang_plain -shared -fuse-ld=lld -Wl,--gc-sections %t.o -o %t 2>&1 | FileCheck %s --check-prefix=NO-RUNTIME
//
// CONTROL: HIJACKED
// REMARK: protected 'hijack'
// CHECK: ERROR: Backstop: return-address-mismatch
// NO-PLUGIN: the code generator has not loaded Backstop's plugin
// NO-RUNTIME: undefined {{.*}}__backstop_shadowstack_init_v1

#include "hijack.h"

int main(void) {
  hijack();
  return 1;
}
