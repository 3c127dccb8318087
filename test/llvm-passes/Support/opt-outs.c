// Each opt-out lets the hijack through and says so, and nothing else does.
//
// RUN: rm -rf %t && mkdir %t
// DEFINE: %{flags} =
// DEFINE: %{why} =
// DEFINE: %{build} = %clang_shadowstack -O2 -Werror -Rpass=shadowstack -Rpass-missed=shadowstack %{flags} %s -o %t/exe > %t/remarks 2>&1
// DEFINE: %{excluded} = %{build} && FileCheck %s --check-prefix=EXCLUDED -DWHY=%{why} < %t/remarks && \
// DEFINE:   %t/exe | FileCheck %s --check-prefix=CONTROL
// DEFINE: %{protected} = %{build} && FileCheck %s --check-prefix=PROTECTED < %t/remarks && \
// DEFINE:   not --crash %t/exe 2>&1 | FileCheck %s
//
// RUN: %{protected}
// REDEFINE: %{flags} = "-DMARK=__attribute__((disable_sanitizer_instrumentation))"
// REDEFINE: %{why} = disable_sanitizer_instrumentation
// RUN: %{excluded}
// REDEFINE: %{flags} = -DMARK=BACKSTOP_NO_SHADOWSTACK
// REDEFINE: %{why} = BACKSTOP_NO_SHADOWSTACK
// RUN: %{excluded}
// REDEFINE: %{flags} = -DMARK=BACKSTOP_NO_SHADOWSTACK -flto=thin -fuse-ld=lld
// RUN: %{excluded}
//
// REDEFINE: %{flags} = -fsanitize-ignorelist=%t/list
// REDEFINE: %{why} = "ignore list"
// RUN: printf 'fun:vic*\n' > %t/list
// RUN: %{excluded}
// RUN: printf '[shadowstack]\nsrc:%s\n' > %t/list
// RUN: %{excluded}
// RUN: printf 'mainfile:*/opt-outs.c\n' > %t/list
// RUN: %{excluded}
// RUN: printf '[address]\nfun:victim\n' > %t/list
// RUN: %{protected}
// RUN: printf 'fun:*\nfun:victim=sanitize\n' > %t/list
// RUN: %{protected}
// RUN: printf 'src:*/opt-outs.c\nfun:victim=sanitize\n' > %t/list
// RUN: %{protected}
//
// RUN: printf 'src:%s\n' > %t/list
// REDEFINE: %{flags} = -fsanitize-ignorelist=%t/list -ffile-prefix-map=%S=/elsewhere
// RUN: %{excluded}
//
// src: is where the function is defined.
// REDEFINE: %{flags} = -fsanitize-ignorelist=%t/list
// RUN: printf 'src:*/hijack.h\n' > %t/list
// RUN: %{protected}
// RUN: FileCheck %s --check-prefix=HEADER < %t/remarks
//
// The macro leaves no annotation behind, and spares the user's own.
// RUN: %clang_shadowstack -O2 -DMARK=BACKSTOP_NO_SHADOWSTACK -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
//
// CONTROL: HIJACKED
// CHECK: ERROR: Backstop: return-address-mismatch
// EXCLUDED: no check in 'victim': {{.*}}[[WHY]]
// PROTECTED: opt-outs.c:{{[0-9]+}}:1: remark: protected 'victim'
// HEADER: no check in 'storeHijacked': it is on the ignore list
// IR: @llvm.global.annotations = {{.*}}[1 x {{.*}} ptr @main,

#include "hijack.h"
#include <backstop/backstop.h>

#ifndef MARK
#define MARK
#endif

MARK __attribute__((noinline, disable_tail_calls)) static void victim(void) {
  storeHijacked(RETURN_SLOT());
}

__attribute__((annotate("the user's own"))) int main(void) {
  victim();
  return 1;
}
