// A kernel and a module with range checks and hidden return addresses.
//
// DEFINE: %{flags} = -O2 -mcmodel=kernel -fno-pie -mno-red-zone -mstack-alignment=8 -mno-sse -fsanitize=diversify,kcfi \
// DEFINE:   -fsanitize-diversify-seed=1 -fno-asynchronous-unwind-tables -pg -mfentry -mfunction-return=thunk-extern \
// DEFINE:   -mretpoline-external-thunk -c %s -o %t.o
// DEFINE: %{link} = ld.lld -e calls -T %t.ld --unresolved-symbols=ignore-all %t.o -o %t
// DEFINE: %{gate} = %verify --require=xom,diversify --ignore=__fentry__
// RUN: echo 'SECTIONS { . = 0xffffffff81000000; .data : { *(.data .bss) __backstop_percpu_limit = .; QUAD(0) }' \
// RUN:   '__backstop_code_start = .; . += GAP; .text : { *(.text) __backstop_diversify_start = .;' \
// RUN:   '*(SORT(.text.__backstop_shuffled.*)) __backstop_diversify_end = .; *(.noinstr.text) }' \
// RUN:   '__backstop_check_read = .; __backstop_check_percpu_read = . + 1; __x86_return_thunk = . + 2;' \
// RUN:   '__x86_indirect_thunk_r11 = . + 3; }' > %t.ld
// RUN: %clang_xom -fsanitize-diversify-returns=xor %{flags} && %{link} --defsym=GAP=0x200000
// RUN: %{gate} %t | FileCheck %s
// CHECK:      xom: covers 5 of
// CHECK:      1 opted out: by noinstr
// CHECK:      diversify: covers 6 of
// CHECK:      PASS: 0 faults, 0 unmet, 0 unproved
//
// RUN: %altered %t loads 'jae' | FileCheck %s --check-prefix=READ
// RUN: %altered %t loadsPerCPU 'jge' | FileCheck %s --check-prefix=READ
// RUN: %altered %t storesFirst 'jae' | FileCheck %s --check-prefix=READ
// READ: fault: xom: {{.*}}: this read has no range check
// RUN: %altered %t loads 'xorq' | FileCheck %s --check-prefix=PLAIN
// PLAIN: fault: diversify: loads: the return address is not encrypted on entry
// RUN: %altered %t calls 'movq %rsp, -0x8' | FileCheck %s --check-prefix=WIPE
// WIPE: fault: diversify: calls: the plain address is not wiped after this call
//
// RUN: llvm-objcopy --rename-section __backstop_returns=other %t %t.unlisted
// RUN: not %verify %t.unlisted | FileCheck %s --check-prefix=TABLE
// TABLE: the kernel's table is wrong about its return address
// RUN: %{link} --defsym=GAP=0x1000 && not %verify %t | FileCheck %s --check-prefix=LAYOUT
// LAYOUT: lies below the gap
//
// RUN: %clang_xom -fsanitize-diversify-returns=decoy %{flags} && %{link} --defsym=GAP=0x200000
// RUN: %{gate} %t | FileCheck %s
// RUN: %altered %t calls 'leaq .*%rip.*%rax' | FileCheck %s --check-prefix=DECOY
// DECOY: fault: diversify: calls: this call passes no decoy
//
// RUN: echo 'SECTIONS { .text : { *(SORT(.text.__backstop_shuffled.*)) } }' > %t.module.ld
// RUN: %clang_xom -fsanitize-diversify-returns=xor -DMODULE %{flags} && ld.lld -r -T %t.module.ld %t.o -o %t.ko
// RUN: %{gate} %t.ko | FileCheck %s
// RUN: ld.lld -r %t.o -o %t.ko && not %verify %t.ko | FileCheck %s --check-prefix=ORDER
// ORDER: the linker has not shuffled it

#ifdef MODULE
__attribute__((section(".gnu.linkonce.this_module"))) int ThisModule;
#else
__asm__(".text\n.type __fentry__, @function\n"
        "__fentry__: ret\n.size __fentry__, 1");
#endif

int Table[256];

__attribute__((noinline)) int loads(const int *Pointer, unsigned char Index) {
  return Pointer[2] + Table[Index];
}

int loadsPerCPU(const int *Offset) {
  int Result;
  __asm__("movl %%gs:%1, %0" : "=r"(Result) : "m"(*Offset));
  return Result;
}

int storesFirst(volatile int *Pointer) {
  Pointer[1] = 0;
  return *Pointer;
}

int calls(int *Pointer) { return loads(Pointer, 1) + 1; }

int callsThrough(int (*Callee)(int)) { return Callee(Callee(0)); }

__attribute__((section(".noinstr.text"))) int entry(const int *Pointer) {
  return *Pointer;
}
