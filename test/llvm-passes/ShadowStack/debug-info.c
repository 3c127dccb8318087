// Debug information neither changes the code nor is moved by it.
//
// RUN: %clang_shadowstack -O2 -c %s -o %t.o && llvm-objcopy -O binary -j .text %t.o %t.text
// RUN: %clang_shadowstack -O2 -g -c %s -o %t.o && llvm-objcopy -O binary -j .text %t.o %t.g.text
// RUN: cmp %t.text %t.g.text
// RUN: llvm-dwarfdump --verify --quiet %t.o
//
// A breakpoint on the function stops after the arguments are in place.
// RUN: %clang_shadowstack -O0 -g -fPIC -S %s -o - | FileCheck %s
// CHECK-LABEL: append:
// CHECK: movq (%rsp), %r11
// CHECK: movl %esi, {{.*}}(%rbp)
// CHECK-NOT: mov
// CHECK:     prologue_end
//
// The failure path pushes over the popped registers, so it must not name them.
// RUN: %clang_shadowstack -O2 -S %s -o - | FileCheck %s --check-prefix=CFI
// CFI:      .cfi_restore %rbx
// CFI:      callq __backstop_shadowstack_abort
// CFI:      .cfi_def_cfa_offset
// CFI-NEXT: .cfi_offset %rbx

struct Vector {
  int *Items;
  int Size;
  int Capacity;
};

void grow(struct Vector *V);

void append(struct Vector *V, int Item) {
  if (__builtin_expect(V->Size == V->Capacity, 0))
    grow(V);
  V->Items[V->Size++] = Item;
}
