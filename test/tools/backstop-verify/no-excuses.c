// Neither a callee's name nor the end of the function hides a missing step.

// RUN: %clang_shadowstack -O2 -fno-sanitize-shadowstack-elide %s -o %t
// RUN: %altered %t callsErr 'last jne' | FileCheck %s --check-prefix=NAME
// NAME: fault: shadowstack: callsErr: the return address is not checked

// RUN: %altered %t callsErr 'callq.*abort' | FileCheck %s --check-prefix=END
// END: fault: shadowstack: callsErr: runs off the end of the function

volatile int Errors;

// Unlike libc's, this one returns.
__attribute__((noinline)) static int err(void) { return ++Errors; }

int callsErr(int *P) {
  *P = err();
  return 1;
}

int main(void) { return 0; }
