// Assembly, and other compilers' objects, may read constants from .text. Under
// `pkeys`, or in shuffled code without unwind tables, a handler or an excluded
// caller lets them.
//
// DEFINE: %{sources} = -O2 %s %S/Inputs/constants.s -o %t
// DEFINE: %{bare} = -fno-asynchronous-unwind-tables -fsanitize=diversify -frandom-seed=1
// RUN: %clang_xom %{sources} -fno-asynchronous-unwind-tables && %t | FileCheck %s
// RUN: %clang_xom %{sources} && %t | FileCheck %s
// RUN: %clang_xom %{sources} -static -fsanitize=shadowstack && %t | FileCheck %s
// RUN: %clang_xom %{sources} -fuse-ld=lld -fsanitize-trap=xom && %t | FileCheck %s
// RUN: %clang_xom %{sources} %{bare} -DHANDLER && %t | FileCheck %s
// RUN: %clang_xom %{sources} %{bare} -DMARK=BACKSTOP_NO_XOM && %t | FileCheck %s
// CHECK: 17
//
// RUN: %if pkeys %{ %clang_xom %pkeys %{sources} && not --crash %t 2>&1 | FileCheck %s --check-prefix=KEYS %}
// RUN: %if pkeys %{ %clang_xom %{bare} %{sources} && not --crash %t 2>&1 | FileCheck %s --check-prefix=KEYS %}
// KEYS: ERROR: Backstop: code-read
// KEYS: HINT: {{.*}} move it to .rodata

#include <backstop/backstop.h>
#include <stdio.h>

#ifndef MARK
#define MARK
#endif

int lookUp(long Index);
extern const char Constants[4];

#ifdef HANDLER
static int allowTable(const struct backstop_violation *What) {
  return (size_t)((const char *)What->address - Constants) < sizeof(Constants)
             ? BACKSTOP_ALLOW_READ
             : BACKSTOP_PRINT_REPORT;
}
#endif

MARK static int sum(void) {
  return lookUp(0) + lookUp(1) + lookUp(2) + lookUp(3);
}

int main(void) {
#ifdef HANDLER
  __backstop_set_violation_handler(allowTable);
#endif
  printf("%d\n", sum());
}
