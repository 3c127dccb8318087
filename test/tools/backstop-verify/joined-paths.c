// Paths meet before a read. On one the index is zero, and on the other a check
// of the base alone allows for any index of 32 bits. Only a large function gets
// that shape from the compiler, so it is spelled out here.

// RUN: %clang_xom -O2 -fno-pie -no-pie %s -o %t
// RUN: %verify %t | FileCheck %s
// CHECK: PASS: 0 faults, 0 unmet, 0 unproved

// Either index becomes one of 64 bits: `mov (%rdi), %rax`.
// DEFINE: %{unchecked} = FileCheck %s --check-prefix=UNCHECKED
// RUN: %altered %t joins 'movl 0x8\(%rdi\)' 488b07 | %{unchecked}
// RUN: %altered %t joins 'movl \$0x0' 488b07 | %{unchecked}
// UNCHECKED: fault: xom: joins: this read has no range check

void joins(unsigned *P) {
  __asm__ volatile("   movl $1, (%0)\n"
                   "   movl $0, %%eax\n"
                   "   cmpl $0, 4(%0)\n"
                   "   je 1f\n"
                   "   movl 8(%0), %%eax\n"
                   "   cmpq $__backstop_xom_bound, %0\n"
                   "   jl 2f\n"
                   "1: movzbl -1(%0,%%rax), %%eax\n"
                   "   jmp 3f\n"
                   "2: leaq -1(%0,%%rax), %%r10\n"
                   "   call __backstop_xom_check_abort\n"
                   "   jmp 1b\n"
                   "3:"
                   :
                   : "D"(P)
                   : "rax", "r10", "cc", "memory");
}

int main(void) { return 0; }
