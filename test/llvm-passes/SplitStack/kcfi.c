// The target of a call stays in registers from kcfi's check onwards.
//
// RUN: %clang_splitstack -O2 -fsanitize=kcfi -S %s -o - | FileCheck %s

// The routine that moves an anchor spills r11, so it runs before the check.
// CHECK-LABEL: {{^}}anchored:
// CHECK: callq __backstop_splitstack_move_anchor
// CHECK: addl -4(%r{{.*}}), %r1{{[01]}}d
// CHECK-NEXT: je
// CHECK: ud2
// CHECK-NOT: {{\(%r14\)$|call}}
// CHECK: callq *%r10
int anchored(int (**Slot)(void *), int Size) {
  return (*Slot)(__builtin_alloca(Size)) + 1;
}

// kcfi names this function in the module's assembly, which costs it no thunk.
// CHECK-LABEL: {{^}}direct:
// CHECK: jmp elsewhere.split
void elsewhere(void);
void (*Pointer)(void) = elsewhere;
void direct(void) { elsewhere(); }
