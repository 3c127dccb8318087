// A kernel's assembly counts as what its operands say, unless it could put the
// copy of the return address in memory.
//
// RUN: %clang_shadowstack -O2 -mcmodel=kernel -fno-pie -mno-red-zone -Rpass=shadowstack -Rpass-missed=shadowstack \
// RUN:   -c %s -o %t.o 2>&1 | FileCheck %s

// CHECK: 'reads': elided
int reads(const int *Offset) {
  int Result;
  __asm__("movl %%gs:%1, %0" : "=r"(Result) : "m"(*Offset));
  return Result;
}

// CHECK: 'writes': {{.*}}register
void writes(int *Count) { __asm__ volatile("lock incl %0" : "+m"(*Count)); }

// CHECK: 'writesToInput': {{.*}}register
void writesToInput(int *Port) {
  __asm__ volatile("movl $1, %0" : : "m"(*Port));
}

// CHECK: 'calls': its return address is saved
void calls(void) { __asm__ volatile("call elsewhere"); }

// CHECK: 'mayFault': its return address is saved
int mayFault(const int *Address) {
  int Result;
  __asm__("1: movl %1, %0\n"
          ".pushsection __ex_table, \"a\"; .long 1b - .; .popsection"
          : "=r"(Result)
          : "m"(*Address));
  return Result;
}
