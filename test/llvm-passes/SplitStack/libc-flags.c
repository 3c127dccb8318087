// The checks of two blocks of one size need no saving of the flags.
//
// RUN: %clang_splitstack -O2 %isolate -S %s -o - | FileCheck %s --implicit-check-not=pushf

#include <string.h>

// CHECK-COUNT-4: cmpq __backstop_splitstack_bound
int compare(void *A, void *B, size_t Size) { return memcmp(A, B, Size) < 0; }

// CHECK-LABEL: {{^}}copy:
// CHECK-COUNT-4: cmpq __backstop_splitstack_bound
void copy(void *A, void *B, size_t Size) { memcpy(A, B, Size); }
