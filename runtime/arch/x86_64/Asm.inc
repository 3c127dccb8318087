//===- Asm.inc - Macros for the assembly stubs ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instrumented code calls the runtime at points where any register may be live
// and the stack is not aligned. These macros bridge from there to C++, with
// unwind information that is exact at every instruction. Flags are not kept.
// Including this file also marks the object as fit for CET.
//
//===----------------------------------------------------------------------===//

#include "abi/Sections.h"
#include "abi/StubFrame.h"

#include <cet.h>

// Opens a hidden function.
.macro BACKSTOP_FUNCTION name
  .text
  .globl \name
  .hidden \name
  .type \name, @function
\name:
  .cfi_startproc
.endm

// Closes a function in .text, and adds it to the list by which the verifier
// knows the runtime's functions (see runtime/CMakeLists.txt). The list holds a
// local alias, since a weak name might resolve to the program's own definition.
.macro BACKSTOP_END name
  .cfi_endproc
  .size \name, . - \name
  .set .Lstart\@, \name
  .pushsection BACKSTOP_RUNTIME_LIST_SECTION, "o", @progbits, .text
  .quad .Lstart\@
  .uleb128 0
  .popsection
.endm

// Steps over the rest of the caller's red zone, the 128 bytes below its stack
// pointer, and pushes SavedRegisters::Argument. By default that is a copy of
// the return address, which makes a frame that profilers can walk.
.macro BACKSTOP_ENTER argument=BACKSTOP_STUB_RED_ZONE(%rsp)
  lea -BACKSTOP_STUB_RED_ZONE(%rsp), %rsp
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE
  pushq \argument
  .cfi_def_cfa_offset BACKSTOP_RED_ZONE + 8
.endm

// Completes SavedRegisters, as abi/StubFrame.h shows it, and aligns the stack.
// r12 to r15 are left to the callee to keep.
.macro BACKSTOP_SAVE_REGISTERS
  push %rbp
  .cfi_def_cfa_offset BACKSTOP_STUB_CALLER_SP
  .cfi_offset %rbp, -BACKSTOP_STUB_CALLER_SP
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  .set .Lslot, -BACKSTOP_STUB_CALLER_SP
  .irp reg, rbx, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  push %\reg
  .set .Lslot, .Lslot - 8
  .cfi_offset %\reg, .Lslot
  .endr
  .if .Lslot != -(BACKSTOP_STUB_CALLER_SP + BACKSTOP_STUB_SAVED_SIZE)
  .error "the saved registers do not match abi/StubFrame.h"
  .endif
  and $-16, %rsp
.endm

// Undoes the two macros above and returns.
.macro BACKSTOP_RETURN
  lea -BACKSTOP_STUB_SAVED_SIZE(%rbp), %rsp
  .irp reg, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbx
  pop %\reg
  .cfi_restore %\reg
  .endr
  pop %rbp
  .cfi_def_cfa %rsp, BACKSTOP_RED_ZONE + 8
  .cfi_restore %rbp
  lea BACKSTOP_RED_ZONE(%rsp), %rsp
  .cfi_def_cfa_offset 8
  ret
.endm

// Runs `call \callee` with the x87 and vector state saved on the stack, in up
// to 2.7 KiB, and the x87 stack empty. rdi and rsi reach the callee. Clobbers
// rbx, and leaves rsp for the caller to restore from rbp.
.macro BACKSTOP_CALL_KEEPING_VECTORS callee
  // The mask selects x87, SSE, AVX, MPX, AVX-512 and APX. AMX would take 8 KiB
  // more, and no compiler uses it unasked.
  .set .Lcomponents, 0x800ff
  mov $1, %eax
  cpuid
  bt $27, %ecx // OSXSAVE
  jnc .Llegacy\@
  mov $0xd, %eax
  xor %ecx, %ecx
  cpuid
  bt $17, %eax
  jnc .Lsized\@
  mov $0xd, %eax // The area may end where AMX's part would start.
  mov $17, %ecx
  cpuid
.Lsized\@:
  sub %rbx, %rsp
  and $-64, %rsp
  xor %edx, %edx
  mov $8, %ecx
.Lclear\@: // xrstor faults on junk in the header, which xsave does not clear.
  mov %rdx, 504(%rsp, %rcx, 8)
  loop .Lclear\@
  mov $.Lcomponents, %eax
  xsave64 (%rsp)
  jmp .Lsaved\@
.Llegacy\@:
  xor %ebx, %ebx
  sub $512, %rsp
  fxsave64 (%rsp)
.Lsaved\@:
  fninit
  call \callee
  test %ebx, %ebx
  jz .Lrestore_legacy\@
  mov $.Lcomponents, %eax
  xor %edx, %edx
  xrstor64 (%rsp)
  jmp .Lrestored\@
.Lrestore_legacy\@:
  fxrstor64 (%rsp)
.Lrestored\@:
.endm

// Defines the hidden function \name. It calls `void \target(SavedRegisters *)`
// through the GOT, and keeps every register, the x87 and vector state, and the
// rest of the red zone.
.macro BACKSTOP_PRESERVING_STUB name, target
BACKSTOP_FUNCTION \name
  _CET_ENDBR
  BACKSTOP_ENTER
  BACKSTOP_SAVE_REGISTERS
  lea -BACKSTOP_STUB_SAVED_SIZE(%rbp), %rdi
  BACKSTOP_CALL_KEEPING_VECTORS "*\target@GOTPCREL(%rip)"
  BACKSTOP_RETURN
BACKSTOP_END \name
.endm
