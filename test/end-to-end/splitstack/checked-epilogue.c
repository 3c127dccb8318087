// -fsanitize-xom-opt=0 checks even the pops of an epilogue. Those checks leave
// the return stack alone in a function that has moved it below its locals.
//
// DEFINE: %{both} = %clang_splitstack -fsanitize=xom -fsanitize-xom-enforce=checks -fsanitize-xom-opt=0 %s -o %t
// RUN: %{both} -O0 && %t
// RUN: %{both} -O2 && %t
// RUN: %{both} -O2 %isolate && %t

#include <stdlib.h>

#define SUBJECT __attribute__((noinline, disable_tail_calls))

static volatile int Size = 300;

SUBJECT static int firstOf(volatile char *Bytes) { return Bytes[0] = 1; }

SUBJECT static int withAlignedArray(void) {
  _Alignas(64) char Bytes[300];
  return firstOf(Bytes);
}

SUBJECT static int withVariableArray(void) {
  char Bytes[Size];
  return firstOf(Bytes);
}

// libc calls these, so each starts a return stack of its own.
SUBJECT static int compareAligned(const void *Left, const void *Right) {
  return withAlignedArray() * (*(const int *)Left - *(const int *)Right);
}

SUBJECT static int compareVariable(const void *Left, const void *Right) {
  char Bytes[Size];
  return firstOf(Bytes) * withVariableArray() *
         (*(const int *)Right - *(const int *)Left);
}

int main(void) {
  int Numbers[] = {2, 3, 1};
  qsort(Numbers, 3, sizeof *Numbers, compareAligned);
  int Least = Numbers[0];
  qsort(Numbers, 3, sizeof *Numbers, compareVariable);
  return Least != 1 || Numbers[0] != 3;
}
