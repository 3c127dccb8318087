// The error comes back in a register, which no bridge could hand on. So the
// caller is left unprotected, and the user can learn that.

// RUN: %clang_splitstack -O0 %s -o %t && %t | FileCheck %s
// RUN: %clang_splitstack -O2 -Rpass-missed=splitstack %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %t | FileCheck %s
// CHECK: error 0x2a
// REMARK: did not protect 'main'

#include <stdio.h>

__attribute__((weak, swiftcall)) void
fails(void *__attribute__((swift_context)) Context,
      void **__attribute__((swift_error_result)) Error) {
  *Error = Context;
}

int main(void) {
  void *Error = NULL;
  fails((void *)42, &Error);
  printf("error %p\n", Error);
}
