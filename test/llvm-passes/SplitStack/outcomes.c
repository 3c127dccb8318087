// What is left unprotected has a remark and a record.
//
// RUN: printf '[splitstack]\nfun:listed\n' > %t.list
// RUN: %clang_splitstack -O2 -fsanitize-ignorelist=%t.list -Rpass-missed=splitstack -c %s -o %t.o 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=remark:
// RUN: %clang_splitstack -O2 %isolate -fsanitize-trap=all -DONE -c %s -o %t.o
// RUN: llvm-objdump -s -j .gnu.build.attributes_backstop.functions %t.o | FileCheck %s --check-prefix=RECORD
// RUN: %clang_splitstack -O2 %isolate=writes -fsanitize-trap=all -DONE -c %s -o %t.o
// RUN: llvm-objdump -s -j .gnu.build.attributes_backstop.functions %t.o | FileCheck %s --check-prefix=WRITES

#include <backstop/backstop.h>

// Version 2, mechanism 3, two entries; trapping, isolated and anchored.
// RECORD: 0010 0203010d
// WRITES: 0010 02030149
void *anchored(void) { return __builtin_return_address(0); }

#ifndef ONE
// CHECK: remark: did not protect 'marked': it is marked BACKSTOP_NO_SPLITSTACK
BACKSTOP_NO_SPLITSTACK void marked(void) {}

// CHECK: remark: did not protect 'listed': it is on the ignore list
void listed(void) {}

// CHECK: remark: did not protect 'unusual': it has, or calls into, an unusual calling convention
__attribute__((preserve_none)) void unusual(void) {}

// CHECK: remark: did not protect 'savesAll': it saves or switches its own stack and registers
void savesAll(void) { __builtin_unwind_init(); }

// CHECK: remark: indirect calls use the data stack to reach 'apart': it has a section of its own
__attribute__((section("apart_text"))) void apart(void) {}
#endif
