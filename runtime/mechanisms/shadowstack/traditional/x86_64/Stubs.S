//===- Stubs.S - What the traditional layout's code calls -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instrumented code calls these; docs/internals/traditional.md has their
// contracts. They are linked into every module, and work before it is
// relocated: its pointer guard is then zero, so decoding the top does not carry
// and they take the slow path.
// The caller may keep four words below the stub's return address.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"
#include "abi/TraditionalStack.h"

#define SECRET(Member)                                                         \
  (__backstop_shadowstack_secrets_v1 + BACKSTOP_SECRETS_##Member)(%rip)
#define THREAD(Member) %fs:BACKSTOP_THREAD_##Member(%rax)
#define ENTRY(Member) BACKSTOP_ENTRY_##Member(%rdx)

.macro STUB name
  .text
  .p2align 4
BACKSTOP_FUNCTION __backstop_shadowstack_\name
.endm

// Borrows two registers: rax for the offset of the thread's state, and rdx for
// its top entry.
.macro LOAD_TOP otherwise
  mov %rax, BACKSTOP_SPILLED_RAX(%rsp)
  mov %rdx, BACKSTOP_SPILLED_RDX(%rsp)
  mov __backstop_shadowstack_thread_v1@gottpoff(%rip), %rax
  mov THREAD(TOP), %rdx
  add SECRET(GUARD), %rdx
  jnc \otherwise
.endm

.macro GIVE_BACK
  mov BACKSTOP_SPILLED_RAX(%rsp), %rax
  mov BACKSTOP_SPILLED_RDX(%rsp), %rdx
.endm

.macro DONE
  GIVE_BACK
  ret
.endm

// Ends a stub by handing \request to the C++ code.
.macro SERVE request
  GIVE_BACK
  BACKSTOP_ENTER $\request
  jmp __backstop_shadowstack_serve
.endm

// For a \position on another stack, points (%rax, %rdx, 8) at its loose slot.
.macro FIND_LOOSE position, otherwise
  mov \position, %rdx
  sub THREAD(FOREIGN_START), %rdx
  cmp THREAD(FOREIGN_SIZE), %rdx
  jae \otherwise
  mov SECRET(LOOSE), %rax
  .irp level, 2, 1, 0
  mov \position, %rdx
  shr $(BACKSTOP_LOOSE_SHIFT + \level * BACKSTOP_LOOSE_BITS), %rdx
  and $((1 << BACKSTOP_LOOSE_BITS) - 1), %edx
  .if \level
  mov (%rax, %rdx, 8), %rax
  test %rax, %rax
  jz \otherwise
  .endif
  .endr
.endm

STUB push
  mov 8(%rsp), %r10
  lea 8(%rsp), %r11
BACKSTOP_END __backstop_shadowstack_push
  // Falls through.
BACKSTOP_FUNCTION __backstop_shadowstack_push_at
  LOAD_TOP 2f
  cmp THREAD(FLOOR), %r11
  jb 1f
  cmp %r11, ENTRY(POSITION)
  jbe 1f
  // The entry is pending between these two steps.
  addq $BACKSTOP_ENTRY_SIZE, THREAD(TOP)
  mov %r11, BACKSTOP_ENTRY_SIZE + ENTRY(POSITION)
  mov %r10, BACKSTOP_ENTRY_SIZE + ENTRY(VALUE)
  DONE
1:
  FIND_LOOSE %r11, 2f
  mov %r10, (%rax, %rdx, 8)
  DONE
2:
  SERVE BACKSTOP_PUSH
BACKSTOP_END __backstop_shadowstack_push_at

// The slow path takes the position in r10, and leaves r11 zero if it finds none.
.macro POP_STUB name, request, position
STUB \name
  lea \position, %r10
  xor %r11d, %r11d
  LOAD_TOP 2f
  cmp %r10, ENTRY(POSITION)
  jne 1f
  movq $0, ENTRY(POSITION)
  mov ENTRY(VALUE), %r11
  subq $BACKSTOP_ENTRY_SIZE, THREAD(TOP)
  DONE
1:
  FIND_LOOSE %r10, 2f
  mov (%rax, %rdx, 8), %r11
  test %r11, %r11
  jz 2f
  movq $0, (%rax, %rdx, 8)
  DONE
2:
  SERVE \request
BACKSTOP_END __backstop_shadowstack_\name
.endm

POP_STUB pop, BACKSTOP_POP, 8(%rsp)
POP_STUB pop_exact, BACKSTOP_POP_EXACT, 8(%rsp)
POP_STUB pop_at, BACKSTOP_POP, (%r11)

// Both have nothing to do without a stack, or while its top lies above rsp.
.macro TOP_ABOVE_STUB name, request
STUB \name
  LOAD_TOP 1f
  cmp ENTRY(POSITION), %rsp
  jae 2f
1:
  DONE
2:
  SERVE \request
BACKSTOP_END __backstop_shadowstack_\name
.endm

TOP_ABOVE_STUB resync, BACKSTOP_RESYNC
TOP_ABOVE_STUB verify, BACKSTOP_VERIFY

BACKSTOP_FUNCTION __backstop_shadowstack_serve
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE + 8
  BACKSTOP_SAVE_REGISTERS
  lea -BACKSTOP_STUB_SAVED_SIZE(%rbp), %rdi
  call __backstop_shadowstack_serve_in_module
  BACKSTOP_RETURN
BACKSTOP_END __backstop_shadowstack_serve
