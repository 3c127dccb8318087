// gdb and the reports show the true frames, with their lines and variables.
//
// REQUIRES: gdb-python
// DEFINE: %{gdb} = -g %s -o %t && gdb -nx -batch -ex 'break inner' -ex run -ex bt %t | FileCheck %s
// RUN: %clang_diversify %seed=1 -O0 %{gdb}
// RUN: %clang_diversify %seed=1 -O1 %xor -fsanitize=xom,shadowstack %{gdb}
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %clang_diversify %seed=1 -O1 %decoy -fsanitize=xom %{gdb}
// RUN: not --crash %t read 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: %clang_diversify %seed=1 -O1 %hide %xor -fsanitize=shadowstack -g %s -o %t
// RUN: gdb -nx -batch -ex 'break debugging.c:inner' -ex run -ex bt %t | FileCheck %s
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=REPORT

#include "hijack.h"

#define FRAME __attribute__((noinline, disable_tail_calls))
static char *volatile Code;

// CHECK: #0 {{.*}}inner (Value=42, {{.*}}debugging.c:
// REPORT: #0 {{.*}} in inner{{.*}}debugging.c:
FRAME int inner(int Value, int Reads) {
  if (Reads)
    return *Code;
  void (*volatile Store)(void *volatile *) = storeHijacked;
  Store(RETURN_SLOT());
  return Value;
}

FRAME int outer(int Reads) {
  // CHECK: #1 {{.*}} in outer {{.*}}debugging.c:[[@LINE+2]]
  // REPORT: #1 {{.*}} in outer{{.*}}debugging.c:[[@LINE+1]]
  return inner(42, Reads) + 1;
}

FRAME int main(int Argc, char **Argv) {
  Code = Argv ? (char *)outer : 0;
  // CHECK: #2 {{.*}} in main {{.*}}debugging.c:[[@LINE+2]]
  // REPORT: #2 {{.*}} in main{{.*}}debugging.c:[[@LINE+1]]
  return outer(Argc - 1);
}
