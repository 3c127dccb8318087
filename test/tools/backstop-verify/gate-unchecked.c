// What was not checked does not pass, and a weak response is shown.

// RUN: %clang_xom -O2 -ffreestanding %s -o %t
// RUN: %verify %t
// RUN: %status %verify --require=xom %t | FileCheck %s --check-prefix=FREE
// FREE: unmet: xom is required, but main has freestanding checks
// FREE: status 1
// RUN: %verify --require=xom --ignore=main %t

// RUN: %clang_shadowstack -O2 -fbasic-block-sections=all %s -o %t
// RUN: %status %verify --require=shadowstack %t \
// RUN:   | FileCheck %s --check-prefix=SPLIT
// SPLIT: unmet: {{.*}} main is split over sections, and was not checked; build
// SPLIT: unmet: {{.*}} has no record: it is a piece of a function that is split
// SPLIT: status 1

// RUN: %status %verify --ignore= %t | FileCheck %s --check-prefix=EMPTY
// EMPTY:      error: --ignore: the pattern is empty
// EMPTY-NEXT: status 2

// RUN: %clang_plain %s -o %t
// RUN: %status %verify %t | FileCheck %s --check-prefix=NONE
// NONE:      unmet: There are no function records.
// NONE-NEXT: FAIL
// NONE-NEXT: status 1

// RUN: %clang_shadowstack -O2 -fsanitize=xom -fsanitize-recover=shadowstack \
// RUN:   %s -o %t
// RUN: %verify %t | FileCheck %s --check-prefix=RECOVER
// RECOVER: 1 protected: in the shadow, recover{{$}}
// RECOVER: 1 protected: range checks{{$}}

#include <stdio.h>

int main(int Argc, char **Argv) {
  if (Argc > 1)
    puts(Argv[1]);
  return puts("") < 0;
}
