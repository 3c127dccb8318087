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

#include "arch/x86_64/Asm.inc"
#include "mechanisms/splitstack/x86_64/Frames.inc"
#include "mechanisms/splitstack/signals/x86_64/Offsets.h"
#include "os/x86_64/Syscall.inc"

#define SIG_SETMASK 2

// Indices of a context's registers. The first two lists make up all that
// rt_sigreturn loads.
#define GUARDED_REGISTERS 6, 15, 16, 18
#define FREE_REGISTERS 0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 17

.macro LABEL name
  .globl \name
  .hidden \name
\name:
.endm

.macro FIND_DELIVERY result
  lea CONTEXT_ABOVE_RSP(%rsp), \result
  shr \result
  add __backstop_relay_state(%rip), \result
  add $DELIVERY_ABOVE_SLOT, \result
.endm

.macro SET_SIGNAL_MASK
  mov $SIG_SETMASK, %edi
  mov $8, %r10d
  BACKSTOP_CHANGE_SIGNAL_MASK
.endm

  .hidden __backstop_relay_state, __backstop_relay_stack_changes
  .hidden __backstop_relay_call, __backstop_relay_deliver
  .hidden __backstop_relay_settle

  .section .rodata
.Lall_signals:
  .quad -1

// Until signals are blocked, this leaves rsp alone and keeps the entry's number
// and the signal where Deliver.cpp expects them.
  .text
  .balign RELAY_ENTRY_SIZE
BACKSTOP_FUNCTION __backstop_relay_enter
  .set .Lentry, 0
  .rept RELAY_ENTRIES
  _CET_ENDBR
  mov $.Lentry, %r8d
  mov %edi, %r9d
  jmp .Lentered
  .balign RELAY_ENTRY_SIZE
  .set .Lentry, .Lentry + 1
  .endr
.Lentered:
  // The kernel puts the context just above the return address.
  mov %r8d, %ecx
  lea 8(%rsp), %rax
  cmp %rax, %rdx
  jne __backstop_relay_call
LABEL __backstop_relay_from_kernel
  lea .Lall_signals(%rip), %rsi
  lea -8(%rsp), %rdx
  SET_SIGNAL_MASK
LABEL __backstop_relay_blocked
  mov %r9d, %edi
  mov %r8d, %esi
  lea 8(%rsp), %rdx
  mov -8(%rsp), %rcx
  push %rax
  .cfi_adjust_cfa_offset 8
  call __backstop_relay_deliver
  pop %rcx
  .cfi_adjust_cfa_offset -8
  test %rax, %rax
  jnz .Lleave_frame
LABEL __backstop_relay_skip
  ret
.Lleave_frame:
  mov DELIVERY_FOR_UNWINDERS(%rax), %rbx
  mov DELIVERY_COPY(%rax), %rcx
  lea -CONTEXT_ABOVE_RSP(%rcx), %rsp
BACKSTOP_END __backstop_relay_enter

// To an unwinder, the caller is libc's signal frame with the context at rbx.
BACKSTOP_FUNCTION __backstop_relay_signal
  CFI_BOUNDARY_FRAME
  .cfi_def_cfa %rbx, 0
  lea DELIVERY_MASK(%rax), %rsi
  xor %edx, %edx
  SET_SIGNAL_MASK
LABEL __backstop_relay_unblocked
  // Another signal's handler may have run, and had the registers in its reach.
  FIND_DELIVERY %rcx
  mov DELIVERY_SIGNAL(%rcx), %edi
  mov DELIVERY_INFO(%rcx), %rsi
  lea CONTEXT_ABOVE_RSP(%rsp), %rdx
  xor %eax, %eax
  BEGIN_STACK_CHANGE
  call *DELIVERY_HANDLER(%rcx)
  END_STACK_CHANGE

  FIND_DELIVERY %r14
  .irp index, GUARDED_REGISTERS
  mov CONTEXT_ABOVE_RSP + CONTEXT_REGISTER(\index)(%rsp), %rax
  cmp %rax, DELIVERY_CONTEXT + CONTEXT_REGISTER(\index)(%r14)
  jne .Lsettle
  .endr
  mov __backstop_relay_stack_changes(%rip), %rax
  cmp %rax, DELIVERY_STACK_CHANGES(%r14)
  jne .Lsettle

  // Signals stay unblocked, so from here on this keeps to the split state.
.Lresume:
  lea CONTEXT_ABOVE_RSP(%rsp), %rsp
  xchg %r14, %rsp
  .irp index, FREE_REGISTERS
  mov CONTEXT_REGISTER(\index)(%r14), %rax
  mov %rax, DELIVERY_CONTEXT + CONTEXT_REGISTER(\index)(%rsp)
  .endr
  mov CONTEXT_MASK(%r14), %rax
  mov %rax, DELIVERY_CONTEXT + CONTEXT_MASK(%rsp)
  movq $0, DELIVERY_COPY(%rsp)
  ret // To libc's call of rt_sigreturn.

.Lsettle:
  lea CONTEXT_ABOVE_RSP(%rsp), %rdi
  call __backstop_relay_settle
  FIND_DELIVERY %r14
  jmp .Lresume
BACKSTOP_END __backstop_relay_signal

LABEL __backstop_relay_end
