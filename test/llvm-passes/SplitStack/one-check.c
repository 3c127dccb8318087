// In a PIE, one comparison keeps an access from both the code and the return stacks.
//
// RUN: %clang_splitstack -O2 %isolate -fsanitize=xom -S %s -o - | FileCheck %s --implicit-check-not=cmpq
// RUN: %clang_splitstack -O2 %isolate -fsanitize=xom -fPIC -S %s -o - | FileCheck %s --check-prefix=APART
// RUN: %clang_splitstack -O2 %isolate=writes -fsanitize=xom -S %s -o - | \
// RUN:   FileCheck %s --check-prefix=WRITES --implicit-check-not=cmpq

// CHECK: movq __backstop_splitstack_bound(%rip), %r11
// CHECK: cmpq %r11, %rsi
// CHECK: cmpq %r11, %rdi
// CHECK: callq __backstop_splitstack_check_abort
// CHECK-NEXT: callq __backstop_xom_check_abort

// If only writes are isolated, each kind of access has a region of its own.
// WRITES-DAG: cmpq __backstop_xom_bound{{.*}}, %rsi
// WRITES-DAG: cmpq __backstop_splitstack_bound(%rip), %rdi

// APART: cmpq __backstop_xom_size(%rip)
// APART-COUNT-2: subq __backstop_splitstack_start(%rip)
void copy(long *To, const long *From) { *To = *From; }
