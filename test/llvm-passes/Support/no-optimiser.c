// Where no optimiser pass runs, each mechanism still sees the functions as they
// were written, and not after another has renamed them.
//
// RUN: printf '[xom]\nfun:listed\n[splitstack]\nfun:listed\n' > %t.list
// RUN: %clang_splitstack -fsanitize=hide-code-pointers -fsanitize-ignorelist=%t.list -O1 -Xclang -disable-llvm-passes \
// RUN:   '-Rpass-missed=xom|splitstack' -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=remark:

#include <backstop/backstop.h>

// CHECK: remark: no range checks in 'listed.body': it is on the ignore list
// CHECK: remark: did not protect 'listed.body': it is on the ignore list
int listed(int *Pointer) { return *Pointer; }

// CHECK: remark: no range checks in 'marked.body': it is marked BACKSTOP_NO_XOM
BACKSTOP_NO_XOM int marked(int *Pointer) { return *Pointer; }

int usual(int *Pointer) { return *Pointer; }
