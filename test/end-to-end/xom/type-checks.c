// -fsanitize=function and kcfi read the bytes before a function. Under range
// checks they still work, and the program's own read of those bytes does not.
//
// DEFINE: %{flags} =
// DEFINE: %{test} = %clang_xom %checks %{flags} %s -o %t && %t | FileCheck %s && \
// DEFINE:   not --crash %t wrong 2>&1 | FileCheck %s --check-prefix=WRONG && \
// DEFINE:   not --crash %t own read 2>&1 | FileCheck %s --check-prefix=READ
// REDEFINE: %{flags} = -O0 -fsanitize=function -fsanitize-trap=function
// RUN: %{test}
// REDEFINE: %{flags} = -O2 -fsanitize=function,shadowstack -fsanitize-trap=function
// RUN: %{test}
// REDEFINE: %{flags} = -O2 -fsanitize=kcfi
// RUN: %{test}
// REDEFINE: %{flags} = -O0 -fsanitize=kcfi,shadowstack
// RUN: %{test}
// CHECK: 42
// WRONG: Illegal instruction
// READ: ERROR: Backstop: code-read

#include <stdio.h>

static int twice(int Value) { return 2 * Value; }
static int (*volatile Pointer)(int) = twice;

int main(int Argc, char **Argv) {
  (void)Argv;
  if (Argc == 3)
    return ((const int *)Pointer)[-1];
  if (Argc == 2)
    return ((int (*)(double))Pointer)(1);
  printf("%d\n", Pointer(21));
}
