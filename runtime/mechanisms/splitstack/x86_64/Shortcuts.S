//===- Shortcuts.S - Short calls that need no crossing --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each routine stands in for __backstop_splitstack_call, with the libc function of
// its name in r11. Crossing the boundary takes longer than copying or comparing a
// few bytes, so it does that much itself, and leaves the rest to that function.
//
// It touches only bytes that the function would have to, and neither stack.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"
#include "mechanisms/splitstack/x86_64/Frames.inc"

  .hidden __backstop_splitstack_call, __backstop_splitstack_variables
  .hidden __ehdr_start
  .weak __ehdr_start

// A function within the module, such as the target of --wrap, gets every call.
// All of the module's code lies between its header and its variables.
.macro BEGIN_SHORTCUT name
  .text
  .p2align 5
BACKSTOP_FUNCTION __backstop_splitstack_call_\name
  CFI_BOUNDARY_FRAME
  lea __backstop_splitstack_variables(%rip), %r10
  cmp %r10, %r11
  jb .L\name\()_not_above
.L\name\()_outside:
.endm

.macro END_SHORTCUT name
.L\name\()_not_above:
  cmp __ehdr_start@GOTPCREL(%rip), %r11
  jb .L\name\()_outside
  jmp __backstop_splitstack_call
BACKSTOP_END __backstop_splitstack_call_\name
.endm

// Gives up unless the size in rdx is from 1 to \most. rcx gets the offset of the
// last byte.
.macro REQUIRE_SIZE most
  lea -1(%rdx), %rcx
  cmp $\most - 1, %rcx
  ja __backstop_splitstack_call
.endm

// Copies the first \bytes and the last, which may overlap, and returns.
.macro COPY_ENDS bytes, move, first, last
  \move (%rsi), \first
  \move -\bytes(%rsi,%rdx), \last
  \move \first, (%rdi)
  \move \last, -\bytes(%rdi,%rdx)
  ret
.endm

// This serves memcpy too.
BEGIN_SHORTCUT memmove
  REQUIRE_SIZE 32
  mov %rdi, %rax
  cmp $4, %edx
  jae 1f
  shr %edx
  movzbl (%rsi), %r8d
  movzbl (%rsi,%rdx), %r9d
  movzbl (%rsi,%rcx), %esi
  mov %r8b, (%rdi)
  mov %r9b, (%rdi,%rdx)
  mov %sil, (%rdi,%rcx)
  ret
1:
  cmp $8, %edx
  jae 2f
  COPY_ENDS 4, mov, %ecx, %esi
2:
  cmp $16, %edx
  jae 3f
  COPY_ENDS 8, mov, %rcx, %rsi
3:
  COPY_ENDS 16, movups, %xmm0, %xmm1
END_SHORTCUT memmove

BEGIN_SHORTCUT memset
  REQUIRE_SIZE 32
  movzbl %sil, %esi
  movabs $0x0101010101010101, %rax
  imul %rax, %rsi
  mov %rdi, %rax
  cmp $8, %edx
  jb 2f
  mov %rsi, (%rdi)
  mov %rsi, -8(%rdi,%rdx)
  cmp $16, %edx
  jbe 1f
  mov %rsi, 8(%rdi)
  mov %rsi, -16(%rdi,%rdx)
1:
  ret
2:
  cmp $4, %edx
  jb 3f
  mov %esi, (%rdi)
  mov %esi, -4(%rdi,%rdx)
  ret
3:
  shr %edx
  mov %sil, (%rdi)
  mov %sil, (%rdi,%rdx)
  mov %sil, (%rdi,%rcx)
  ret
END_SHORTCUT memset

BEGIN_SHORTCUT bcmp
  REQUIRE_SIZE 16
  cmp $4, %edx
  jae 1f
  shr %edx
  movzbl (%rdi), %eax
  movzbl (%rdi,%rdx), %r8d
  movzbl (%rdi,%rcx), %edi
  xor (%rsi), %al
  xor (%rsi,%rdx), %r8b
  xor (%rsi,%rcx), %dil
  or %r8d, %eax
  or %edi, %eax
  ret
1:
  cmp $8, %edx
  jae 2f
  mov (%rdi), %eax
  mov -4(%rdi,%rdx), %edi
  xor (%rsi), %eax
  xor -4(%rsi,%rdx), %edi
  or %edi, %eax
  ret
2:
  mov (%rdi), %rax
  mov -8(%rdi,%rdx), %rdi
  xor (%rsi), %rax
  xor -8(%rsi,%rdx), %rdi
  or %rdi, %rax
  setnz %al
  movzbl %al, %eax
  ret
END_SHORTCUT bcmp

BEGIN_SHORTCUT strcmp
  movzbl (%rdi), %eax
  movzbl (%rsi), %ecx
  sub %ecx, %eax
  je __backstop_splitstack_call
  ret
END_SHORTCUT strcmp
