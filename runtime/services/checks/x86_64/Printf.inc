//===- Printf.inc - Checks at calls of printf and its kin -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Called in place of a variadic function, which is in r10, with the format as
// the last of N fixed arguments. Each entry builds the va_list that the
// function will build, has it checked, and jumps on with the same arguments.
//
//===----------------------------------------------------------------------===//

#include "abi/RangeChecks.h"
#include "arch/x86_64/Asm.inc"
#include "abi/Response.h"

// The frame, from rsp: the ABI's register save area, a va_list, rax and r10.
#define VECTORS 48
#define LIST 176
#define SAVED_RAX 200
#define SAVED_R10 208
#define FRAME_SIZE 224

// r11 holds N, and the response in its second byte.
.macro CHECK_AND_JUMP check
  .text
  .type checkAndJump, @function
checkAndJump:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  sub $FRAME_SIZE, %rsp
  .set .Lslot, 0
  .irp reg, rdi, rsi, rdx, rcx, r8, r9
  mov %\reg, .Lslot(%rsp)
  .set .Lslot, .Lslot + 8
  .endr
  mov %rax, SAVED_RAX(%rsp)
  mov %r10, SAVED_R10(%rsp)
  test %al, %al
  jz 1f
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\n, VECTORS + 16 * \n(%rsp)
  .endr
1:
  movzbl %r11b, %eax
  shl $3, %eax
  mov %eax, LIST(%rsp)
  movl $VECTORS, LIST + 4(%rsp)
  lea 16(%rbp), %rcx
  mov %rcx, LIST + 8(%rsp)
  mov %rsp, LIST + 16(%rsp)

  mov -8(%rsp, %rax), %rdi
  lea LIST(%rsp), %rsi
  mov %r11d, %edx
  shr $8, %edx
  mov %rbp, %rcx
  call \check

  .set .Lslot, 0
  .irp reg, rdi, rsi, rdx, rcx, r8, r9
  mov .Lslot(%rsp), %\reg
  .set .Lslot, .Lslot + 8
  .endr
  mov SAVED_RAX(%rsp), %rax
  // The check may have called libc.
  test %al, %al
  jz 2f
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movups VECTORS + 16 * \n(%rsp), %xmm\n
  .endr
2:
  mov SAVED_R10(%rsp), %r10
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
  jmp *%r10
BACKSTOP_END checkAndJump
.endm

.macro PRINTF_ENTRY prefix, n, name, response
BACKSTOP_FUNCTION \prefix\()_printf_\n\()_\name
  _CET_ENDBR
  mov $(\response << 8 | \n), %r11d
  jmp checkAndJump
BACKSTOP_END \prefix\()_printf_\n\()_\name
.endm

// Defines the entries of one mechanism, whose symbols start with \prefix.
.macro BACKSTOP_PRINTF_ENTRIES prefix
  CHECK_AND_JUMP \prefix\()_check_printf
  .irp n, 1, 2, 3, 4, 5
  PRINTF_ENTRY \prefix, \n, abort, BACKSTOP_ABORT
  PRINTF_ENTRY \prefix, \n, recover, BACKSTOP_RECOVER
  PRINTF_ENTRY \prefix, \n, trap, BACKSTOP_TRAP
  .endr
.endm
