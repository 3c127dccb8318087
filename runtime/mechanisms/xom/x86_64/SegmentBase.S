//===- SegmentBase.S - The address of a %gs-relative read -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Adds the %gs base to r10, and keeps everything else but the flags. rdgsbase
// faults unless the kernel has enabled it, so until start-up has found that it
// did, the base comes from a system call.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"
#include "os/x86_64/Syscall.inc"

BACKSTOP_FUNCTION __backstop_xom_add_gs_base
  _CET_ENDBR
  push %rax
  .cfi_adjust_cfa_offset 8
  testb $2, .Lhwcap2(%rip) // HWCAP2_FSGSBASE
  jz 2f
  rdgsbase %rax
1:
  add %rax, %r10
  pop %rax
  .cfi_adjust_cfa_offset -8
  ret
2:
  .cfi_adjust_cfa_offset 8
  .irp reg, rcx, rsi, rdi, r11
  push %\reg
  .cfi_adjust_cfa_offset 8
  .endr
  push $0
  .cfi_adjust_cfa_offset 8
  mov %rsp, %rsi
  BACKSTOP_ARCH_PRCTL ARCH_GET_GS
  // The base may be the shadow stack's secret, so no copy stays on the stack.
  xor %eax, %eax
  xchg %rax, (%rsp)
  .irp reg, r11, r11, rdi, rsi, rcx
  pop %\reg
  .cfi_adjust_cfa_offset -8
  .endr
  jmp 1b
BACKSTOP_END __backstop_xom_add_gs_base

BACKSTOP_FUNCTION __backstop_xom_detect_gs_base
  _CET_ENDBR
  push %rax
  .cfi_adjust_cfa_offset 8
  mov $26, %edi // AT_HWCAP2, which x86 kernels always give.
  call *getauxval@GOTPCREL(%rip)
  mov %al, .Lhwcap2(%rip)
  pop %rax
  .cfi_adjust_cfa_offset -8
  ret
BACKSTOP_END __backstop_xom_detect_gs_base

  .section .init_array.1, "aw", @init_array
  .p2align 3
  .quad __backstop_xom_detect_gs_base

  // Either path gives the same result, so this need not be read-only.
  .data
.Lhwcap2:
  .byte 0
