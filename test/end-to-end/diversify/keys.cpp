// Each function has a key of its own, which is new in each process, is not in the
// file, and cannot be read under xom. No return leaves its plain address behind.
//
// RUN: %backstop_clangxx -O2 -I%build/include %s -o %t && %t | FileCheck %s --check-prefix=CONTROL
// CONTROL: keys 0 0 plain on the stack 1 left behind 1
//
// RUN: %clangxx_diversify -O2 %xor %seed=1 %s -o %t && %t > %t.one && %t > %t.two
// RUN: cat %t.one %t.two | FileCheck %s
// CHECK: keys [[A:[89a-f][0-9a-f]{15}]]
// CHECK-NOT: [[A]]
// CHECK-SAME: {{ [89a-f][0-9a-f]{15} }}plain on the stack 0 left behind 0
// CHECK-NOT: [[A]]
//
// RUN: %clangxx_diversify %seed=1 -O2 %xor -fsanitize=xom -fsanitize-xom-enforce=checks %s -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=HIDDEN
// RUN: %if pkeys %{ %clangxx_diversify %seed=1 -O2 %xor -fsanitize=xom -fsanitize-xom-enforce=pkeys %s -o %t && \
// RUN:   not --crash %t 2>&1 | FileCheck %s --check-prefix=HIDDEN %}
// HIDDEN: ERROR: Backstop: code-read
// HIDDEN: #1 {{.*}} in main

#include <stdint.h>
#include <stdio.h>

#define SUBJECT [[gnu::noinline, clang::disable_tail_calls]]

extern "C" uintptr_t *ownSlot() __asm__("llvm.addressofreturnaddress.p0");

static volatile uintptr_t Real;

SUBJECT static bool isPlain() {
  Real = uintptr_t(__builtin_return_address(0));
  return *static_cast<volatile uintptr_t *>(ownSlot()) == Real;
}

SUBJECT static bool leavesAddressBehind() {
  isPlain();
  uintptr_t Below;
  asm volatile("mov -8(%%rsp), %0" : "=r"(Below));
  return Below == Real;
}

/// The operand of a movabs at the entry, after a nop and a prefix.
SUBJECT static uint64_t keyOf(bool (*volatile Function)()) {
  const auto *Code = reinterpret_cast<const volatile uint8_t *>(Function) + 2;
  uint64_t Key = 0;
  for (int I = 9; I > 1 && Code[0] == 0x49 && Code[1] == 0xbb; --I)
    Key = Key << 8 | Code[I];
  return Key;
}

int main() {
  printf("keys %lx %lx plain on the stack %d left behind %d\n", keyOf(isPlain),
         keyOf(leavesAddressBehind), isPlain(), leavesAddressBehind());
}
