// The test of the window reads through an offset that no input can change, so it
// needs no range check. The offset is indeed read-only.
//
// RUN: %clang_shadowstack -O2 -fPIC -fsanitize=xom %checks %s -o %t
// RUN: %verify --require=shadowstack,xom %t
// RUN: %run %t | FileCheck %s
// CHECK: started
// CHECK-NEXT: KILLED BY SIGSEGV

#include <unistd.h>

extern volatile long __backstop_mirror_thread
    __attribute__((visibility("hidden")));

int main(void) {
  if (!__backstop_mirror_thread || write(STDOUT_FILENO, "started\n", 8) < 0)
    return 1;
  __backstop_mirror_thread = 0;
  return 0;
}
