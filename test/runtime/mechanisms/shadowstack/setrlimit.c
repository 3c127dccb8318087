// A program that lowers its own address-space limit below the mirror's size is
// told why it can map no more, and the remedy works.
//
// RUN: %clang_plain -O2 %s -o %t && %hijacked %t setrlimit
// RUN: %clang_shadowstack -O2 %s -o %t
// RUN: %clang_shadowstack -O2 %s -static -D_FILE_OFFSET_BITS=64 -o %t.static
// RUN: not %t setrlimit 2>&1 | FileCheck %s
// RUN: not %t prlimit 2>&1 | FileCheck %s
// RUN: not %t.static setrlimit 2>&1 | FileCheck %s
// RUN: not %t.static prlimit 2>&1 | FileCheck %s
// CHECK: WARNING: Backstop: {{.*}} address-space limit of 524288 KiB
// CHECK-NEXT: HINT: {{.*}}shadow_span_mb
//
// RUN: env BACKSTOP_OPTIONS=shadow_span_mb=256 %caught %t setrlimit \
// RUN:   | FileCheck %s --check-prefix=WORKS --implicit-check-not=WARNING
// WORKS: works
//
// A child can limit the program that it is about to run.
// RUN: %t exec 2>&1 | FileCheck %s --check-prefix=EXEC --implicit-check-not=WARNING
// EXEC: 524288

#define _GNU_SOURCE
#include "Inputs/exercise.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>

int main(int Argc, char **Argv) {
  REQUIRE(Argc == 2);
  struct rlimit Limit = {512 << 20, 512 << 20};
  REQUIRE(setrlimit(RLIMIT_NLIMITS, &Limit) == -1 && errno == EINVAL);
  if (is(Argv[1], "exec")) {
    if (!fork() && !setrlimit(RLIMIT_AS, &Limit))
      execl("/bin/sh", "sh", "-c", "ulimit -v", NULL);
    return wait(NULL) < 0;
  }
  if (is(Argv[1], "prlimit"))
    REQUIRE(!prlimit(getpid(), RLIMIT_AS, &Limit, &Limit));
  else
    REQUIRE(!setrlimit(RLIMIT_AS, &Limit));
  runThread(exerciseThread, NULL);
  return 0;
}
