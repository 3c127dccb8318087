// A kernel and a module, with Linux's addresses and its tables of branches.
//
// DEFINE: %{flags} = -O2 -mcmodel=kernel -fno-pie -mno-red-zone -mstack-alignment=8 -mno-sse \
// DEFINE:   -fno-asynchronous-unwind-tables -pg -mfentry -mfunction-return=thunk-extern -c %s
// DEFINE: %{link} = ld.lld -e calls -T %t.ld --unresolved-symbols=ignore-all
// RUN: echo 'SECTIONS { . = 0xffffffff81000000; .text : { *(.text) *(.noinstr.text) }' \
// RUN:   '.altinstr_aux : { *(.altinstr_aux) } opaque = .; __x86_return_thunk = .; .rodata : {' \
// RUN:   '__start___jump_table = .; *(__jump_table) __stop___jump_table = .; } }' > %t.ld
// RUN: %clang_shadowstack %{flags} -o %t.o
// RUN: %{link} %t.o -o %t
// RUN: %verify --require=shadowstack --ignore=__fentry__ %t | FileCheck %s
// RUN: %clang_shadowstack %{flags} -DMODULE -o %t.ko
// RUN: %verify --require=shadowstack %t.ko | FileCheck %s
// CHECK:      shadowstack: covers 8 of
// CHECK:      1 opted out: by noinstr
// CHECK-NEXT: entry
// CHECK:      PASS: 0 faults, 0 unmet, 0 unproved
//
// Each of these takes one step out of the kernel. The last four are on paths
// that no instruction of the function leads to.
// DEFINE: %{unchecked} = FileCheck %s --check-prefix=UNCHECKED
// RUN: %altered %t calls 'movq %r11, 0x5000' | %{unchecked}
// RUN: %altered %t calls 'movq 0x5000' 4c8b9c2408500000 | %{unchecked}
// RUN: %altered %t calls 'jne' | %{unchecked}
// RUN: %altered %t stores 'cmpq' | %{unchecked}
// RUN: %altered %t hasKey 'movl .0x3039' 4889a424005000008907 | %{unchecked}
// RUN: %altered %t hasFixUp 'movl .0x3039' 4889a424005000008907 | %{unchecked}
// RUN: %altered %t warns 'movl .0x3039' 4889a424005000008907 | %{unchecked}
// RUN: %altered %t testsFeature 'movl .0x3039' 4889a424005000008907 | %{unchecked}
// UNCHECKED: fault: shadowstack: {{[a-zA-Z]+}}: the return address is not checked before this exit
//
// A module is checked as closely, and a plain one has no records.
// RUN: %clang_shadowstack %{flags} -DMODULE -DSPOIL -o %t.ko
// RUN: not %verify %t.ko | %{unchecked}
// RUN: %clang_plain %{flags} -DMODULE -o %t.ko
// RUN: not %verify %t.ko | FileCheck %s --check-prefix=PLAIN
// PLAIN: There are no function records
//
// RUN: %clang_shadowstack %{flags} -DMODULE -DUSE_GOT -o %t.ko
// RUN: %status %verify %t.ko | FileCheck %s --check-prefix=GOT
// GOT:      Linux cannot load a relocation of type 9
// GOT-NEXT: status 2

#define TABLE(Name, Entry) "\n.pushsection " Name "\n" Entry "\n.popsection\n"

#ifdef MODULE
__attribute__((section(".gnu.linkonce.this_module"))) int ThisModule;
#else
__asm__(".text\n.type __fentry__, @function\n"
        "__fentry__: ret\n.size __fentry__, 1");
#endif
#ifdef USE_GOT
__asm__(".data\n.long opaque@GOTPCREL");
#endif

int opaque(void);

// The test replaces this store by two that spoil the shadow and the stack.
// The push makes the function use its shadow.
static inline __attribute__((always_inline)) void mark(void) {
  __asm__ volatile("movl $12345, Mark; push %rax; pop %rax");
}

int calls(void) {
  int Result = opaque();
#ifdef SPOIL
  __asm__ volatile("movq %rsp, 0x5000(%rsp)");
#endif
  return Result + 1;
}

void stores(int *Pointer) { *Pointer = 1; }

void hasKey(void) {
  __asm__ goto("1: nopl (%%rax)" TABLE("__jump_table, \"a\"",
                                       ".long 1b - ., %l0 - .; .quad 0")
               :
               :
               :
               : On);
  return;
On:
  mark();
}

void hasFixUp(void) {
  __asm__ goto("1: rdmsr" TABLE("__ex_table, \"a\"", ".long 1b - ., %l0 - ., 0")
               :
               :
               : "rax", "rdx"
               : Fault);
  return;
Fault:
  mark();
}

void warns(void) {
  __asm__ volatile(
      "1: ud2" TABLE("__bug_table, \"a\"", ".long 1b - ., 0; .word 7, 1"));
  mark();
}

void testsFeature(void) {
  __asm__ goto("jmp 1f" TABLE(".altinstr_aux, \"ax\"",
                              "1: testb $1, Mark; jnz %l0; jmp %l1")
               :
               :
               :
               : Yes, No);
Yes:
  mark();
No:
  return;
}

void serialises(void) { __asm__ volatile("iretq"); }

void restarts(void) {
  __asm__ volatile("ljmpl *(%rax)");
  __builtin_unreachable();
}

__attribute__((section(".noinstr.text"))) int entry(void) {
  return opaque() + 1;
}
