// The range of a landing pad also covers the calls between two that can throw.

// The look-up of a thread-local variable, on the data stack, is known not to.
// RUN: %clangxx_splitstack -O2 -fPIC -shared %s -o %t
// RUN: %verify %t | FileCheck %s
// CHECK: PASS: 0 faults, 0 unmet, 0 unproved

// Of another call on that stack, nothing says so.
// RUN: %clangxx_splitstack -O2 -fPIC -shared -DASSEMBLY %s -o %t
// RUN: %verify %t | FileCheck %s --check-prefix=UNPROVED
// UNPROVED: unproved: splitstack: {{.*}} does not throw
// UNPROVED: PASS: 0 faults, 0 unmet, 1 unproved

void mayThrow(int);
struct Guard {
  ~Guard();
};
__thread int PerThread;

void cleansUp() {
  Guard Scope;
  mayThrow(1);
#ifdef ASSEMBLY
  __asm__ volatile("call getpid@PLT" ::: "rax", "rcx", "r11");
#endif
  mayThrow(PerThread);
}
