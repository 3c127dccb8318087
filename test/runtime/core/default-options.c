// __backstop_default_options() overrides the defaults, and the environment
// overrides it, except in a privileged process.

// DEFINE: %{check} = %s -o %t && \
// DEFINE:   %run %t | FileCheck %s -DSTATUS=10 && \
// DEFINE:   %run BACKSTOP_OPTIONS=exitcode=20 %t | FileCheck %s -DSTATUS=20
// RUN: %clang_shadowstack -static %{check}
// RUN: %clang_shadowstack -shared-libsan -Wl,-rpath,%build/lib/backstop %{check}
// RUN: %clang_shadowstack -fvisibility=hidden %{check}
// CHECK: ERROR: Backstop: return-address-mismatch
// CHECK: EXITED WITH [[STATUS]]

#include "hijack.h"

#include <backstop/backstop.h>

const char *__backstop_default_options(void) {
  return "symbolize=0:abort_on_error=0:exitcode=10";
}

int main(void) {
  hijack();
  return 0;
}
