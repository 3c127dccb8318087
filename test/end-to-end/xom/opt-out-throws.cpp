// An exception that leaves an excluded function closes the key.
//
// REQUIRES: pkeys
// RUN: %clangxx_plain -I%build/include -O2 %s -o %t && %t | FileCheck %s --check-prefixes=CHECK,CONTROL
// RUN: %clangxx_xom %pkeys -O2 %s -o %t && not --crash %t 2>&1 | FileCheck %s --check-prefixes=CHECK,KEYS

#include <backstop/backstop.h>
#include <cstdio>

static int readCode() { return *reinterpret_cast<volatile char *>(&readCode); }

BACKSTOP_NO_XOM static void throwCode() { throw readCode(); }

int main() {
  try {
    throwCode();
  } catch (int) {
    // CHECK: caught
    std::puts("caught");
    std::fflush(stdout);
  }
  // CONTROL: read
  // KEYS: ERROR: Backstop: code-read
  std::printf("read %d\n", readCode());
}
