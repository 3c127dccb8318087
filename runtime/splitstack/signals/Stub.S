//===- Stub.S - The handler that the kernel knows -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Moves from the kernel's frame to the data stack, calls the program's handler,
// and resumes from the Delivery of Relay.h. After the handler it finds that by
// rsp alone; rbx, which the handler may have saved, is only for unwinders.
//
//===----------------------------------------------------------------------===//

#include "common/Asm.inc"
#include "splitstack/Frames.inc"
#include "splitstack/signals/Offsets.h"

#include <asm/unistd.h>

#define SIG_SETMASK 2

#define DW_RBX 3
#define DW_OP_deref 0x06

// Indices of a context's registers. The first two lists make up all that
// rt_sigreturn loads.
#define GUARDED_REGISTERS 6, 15, 16, 18
#define FREE_REGISTERS 0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 17
#define REG_R14 6
#define REG_RSP 15
#define REG_RIP 16

// A signed LEB128 number of two bytes.
#define OFFSET_OF(Index) \
  (CONTEXT_REGISTER(Index) & 0x7f) | 0x80, CONTEXT_REGISTER(Index) >> 7

.macro CFI_IN_CONTEXT reg, index, base
  .cfi_escape DW_CFA_expression, \reg, 3, DW_OP_breg0 + \base, OFFSET_OF(\index)
.endm

// The free registers are in the context that \base points to.
.macro CFI_FREE_REGISTERS base
  .irp index, 0, 1, 2, 3, 4, 5, 7 // r8 to r15
  CFI_IN_CONTEXT (8+\index), \index, \base
  .endr
  CFI_IN_CONTEXT 5, 8, \base  // rdi
  CFI_IN_CONTEXT 4, 9, \base  // rsi
  CFI_IN_CONTEXT 6, 10, \base // rbp
  CFI_IN_CONTEXT 3, 11, \base // rbx
  CFI_IN_CONTEXT 1, 12, \base // rdx
  CFI_IN_CONTEXT 0, 13, \base // rax
  CFI_IN_CONTEXT 2, 14, \base // rcx
.endm

.macro FIND_DELIVERY result
  mov %rsp, \result
  shr \result
  add __backstop_relay_state(%rip), \result
  add $DELIVERY_ABOVE_SLOT, \result
.endm

  .hidden __backstop_relay_state, __backstop_relay_call
  .hidden __backstop_relay_deliver, __backstop_relay_settle

  .text
  .balign RELAY_ENTRY_SIZE
BACKSTOP_FUNCTION __backstop_relay_enter
  .set .Lentry, 0
  .rept RELAY_ENTRIES
  _CET_ENDBR
  mov $.Lentry, %ecx
  jmp .Lentered
  .balign RELAY_ENTRY_SIZE
  .set .Lentry, .Lentry + 1
  .endr
.Lentered:
  // The kernel puts the context just above the return address.
  lea 8(%rsp), %rax
  cmp %rax, %rdx
  jne __backstop_relay_call
  push %rax
  .cfi_adjust_cfa_offset 8
  call __backstop_relay_deliver
  pop %rcx
  .cfi_adjust_cfa_offset -8
  test %rax, %rax
  jnz .Lleave_frame
  ret
.Lleave_frame:
  mov %rax, %r12
  mov DELIVERY_FOR_UNWINDERS(%r12), %rbx
  mov DELIVERY_COPY(%r12), %rsp
BACKSTOP_END __backstop_relay_enter

// To an unwinder this is the signal frame. As in libc's, the context is at rsp.
BACKSTOP_FUNCTION __backstop_relay_signal
  .cfi_signal_frame
  .cfi_escape DW_CFA_def_cfa_expression, 4, DW_OP_breg0 + DW_RBX, \
    OFFSET_OF(REG_RSP), DW_OP_deref
  CFI_IN_CONTEXT DW_RSP, REG_RSP, DW_RBX
  CFI_IN_CONTEXT DW_R14, REG_R14, DW_RBX
  CFI_IN_CONTEXT DW_PC, REG_RIP, DW_RBX
  CFI_FREE_REGISTERS DW_RSP
  mov $SIG_SETMASK, %edi
  lea DELIVERY_MASK(%r12), %rsi
  xor %edx, %edx
  mov $8, %r10d
  mov $__NR_rt_sigprocmask, %eax
  syscall
  // Another signal's handler may have run, and had the registers in its reach.
  FIND_DELIVERY %rcx
  mov DELIVERY_SIGNAL(%rcx), %edi
  mov DELIVERY_INFO(%rcx), %rsi
  mov %rsp, %rdx
  xor %eax, %eax
  call *DELIVERY_HANDLER(%rcx)

  FIND_DELIVERY %r14
  .irp index, GUARDED_REGISTERS
  mov CONTEXT_REGISTER(\index)(%rsp), %rax
  cmp %rax, DELIVERY_CONTEXT + CONTEXT_REGISTER(\index)(%r14)
  jne .Lsettle
  .endr
  cmpq $0, DELIVERY_DISARMED_SIZE(%r14)
  jne .Lsettle

  // Signals stay unblocked, so from here on this keeps to the split state.
.Lresume:
  .cfi_remember_state
  xchg %r14, %rsp
  CFI_FREE_REGISTERS DW_R14
  .irp index, FREE_REGISTERS
  mov CONTEXT_REGISTER(\index)(%r14), %rax
  mov %rax, DELIVERY_CONTEXT + CONTEXT_REGISTER(\index)(%rsp)
  .endr
  mov CONTEXT_MASK(%r14), %rax
  mov %rax, DELIVERY_CONTEXT + CONTEXT_MASK(%rsp)
  movq $0, DELIVERY_COPY(%rsp)
  ret // To libc's call of rt_sigreturn.

.Lsettle:
  .cfi_restore_state
  mov %rsp, %rdi
  call __backstop_relay_settle
  FIND_DELIVERY %r14
  jmp .Lresume
BACKSTOP_END __backstop_relay_signal

  .globl __backstop_relay_end
  .hidden __backstop_relay_end
__backstop_relay_end:
