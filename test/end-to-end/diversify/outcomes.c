// What is left as it was has a remark and a record.
//
// RUN: printf '[diversify]\nfun:listed\n' > %t.list
// RUN: %clang_diversify %seed=1 -O2 %hide %xor -fsanitize-ignorelist=%t.list '-Rpass-missed=diversify|hide' -c %s -o %t.o 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=remark:
// RUN: %clang_diversify %seed=1 -O2 %hide %decoy -fsanitize-trap=all -DONE -c %s -o %t.o
// RUN: llvm-objdump -s -j .gnu.build.attributes_backstop.functions %t.o | FileCheck %s --check-prefix=RECORD

#include <backstop/backstop.h>

// Version 2, mechanism 4. The body is permuted, traps, has a decoy and is hidden.
// RECORD: 02040119
// RECORD: 02040301
void usual(void) {}

#ifndef ONE
// CHECK: remark: did not hide the pointers to 'marked': it is excluded
// CHECK: remark: did not protect 'marked': it is excluded
BACKSTOP_NO_DIVERSIFY void marked(void) {}

// CHECK: remark: did not hide the pointers to 'listed': it is excluded
// CHECK: remark: did not protect 'listed': it is excluded
void listed(void) {}

// CHECK: remark: did not hide the pointers to 'exposed': it is excluded
BACKSTOP_NO_HIDE_CODE_POINTERS void exposed(void) {}

// CHECK: remark: did not hide the return address of 'unusual.body': it has an unusual calling convention
__attribute__((preserve_none)) void unusual(void) {}

// CHECK: remark: did not hide the pointers to 'apart': it has a section of its own
// CHECK: remark: did not move 'apart': it has a section of its own
// CHECK: remark: did not hide the return address of 'apart': it has a section of its own
__attribute__((section("apart_text"))) void apart(void) {}
#endif
