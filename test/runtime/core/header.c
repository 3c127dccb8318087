/* The public header is clean in old and new C and C++, and its macro opts out.

DEFINE: %{strict} = -I%build/include -pedantic-errors -Weverything -Werror \
DEFINE:   -Wno-padded -Wno-reserved-identifier -fsyntax-only -include backstop/backstop.h /dev/null
RUN: %clang_plain -std=c89 -x c %{strict}
RUN: %clang_plain -std=c89 -D__SANITIZE_SHADOWSTACK__ -x c %{strict}
RUN: %clang_plain -std=c++98 -x c++ %{strict}
RUN: %clang_plain -std=c++23 -x c++ %{strict}

RUN: %clang_plain -I%build/include %s -o %t && %run %t | FileCheck %s
RUN: %clang_shadowstack %s -o %t && %run %t | FileCheck %s
CHECK: HIJACKED
CHECK-NEXT: EXITED WITH 0
*/

#include "hijack.h"

#include <backstop/backstop.h>

BACKSTOP_NO_SHADOWSTACK static void optedOut(void) {
  OVERWRITE_RETURN_ADDRESS();
}

int main(void) {
  optedOut();
  return 1;
}
