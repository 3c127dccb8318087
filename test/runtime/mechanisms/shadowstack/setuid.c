// A setuid program is protected, and its caller cannot change the options.
//
// REQUIRES: can-become-nobody
// RUN: %clang_plain -O2 %s -o %t.plain && chown 65534 %t.plain && chmod u+s %t.plain
// RUN: %clang_shadowstack -O2 %s -o %t && chown 65534 %t && chmod u+s %t
// RUN: %hijacked %t.plain
// RUN: env BACKSTOP_OPTIONS=abort_on_error=0 %caught %t

#include "Inputs/exercise.h"

#include <sys/auxv.h>

int main(void) {
  REQUIRE(getauxval(AT_SECURE));
  runThread(exerciseThread, NULL); // Its stack is beyond a span of 1 MiB.
  return 0;
}
