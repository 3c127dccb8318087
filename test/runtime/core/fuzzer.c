// libFuzzer saves the input that caused a violation.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang_shadowstack -O1 -g -fsanitize=fuzzer %s -o fuzzer
// RUN: %run ./fuzzer -seed=1 -runs=1000000 -close_fd_mask=3 | FileCheck %s --check-prefixes=CHECK,ABORT
// RUN: %run ./fuzzer crash-* | FileCheck %s --check-prefix=AGAIN
// CHECK: ERROR: Backstop: return-address-mismatch
// CHECK: in LLVMFuzzerTestOneInput {{.*}}fuzzer.c
// CHECK: Test unit written to ./crash-
// ABORT: KILLED BY SIGABRT
// AGAIN: ERROR: Backstop: return-address-mismatch

// With the runtime in a library, the death callback is out of its reach.
// RUN: %clang_shadowstack -O1 -g -fsanitize=fuzzer-no-link -fPIC -shared %s -o libtarget.so
// RUN: %clang_plain -fsanitize=fuzzer %t/libtarget.so -Wl,-rpath,%build/lib/backstop -o host
// RUN: %run ./host -seed=1 -runs=1000000 | FileCheck %s

#include "hijack.h"

// NOLINTNEXTLINE(readability-identifier-naming)
int LLVMFuzzerTestOneInput(const unsigned char *Data, size_t Size) {
  if (Size && Data[0] == '!')
    hijack();
  return 0;
}
