//===- FirstResolver.S - A dynamic executable's first code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The loader runs an executable's ifunc resolvers before any of its start-up
// code, and an unprotected one may call protected functions. So the mirror is
// made by a resolver that comes before all others.
//
// Linkers order resolvers by symbol (lld), by address (GNU ld and mold) or by
// first use (gold), and some treat the offset table apart from other data. This
// object is linked first, and refers to its resolver in each of those ways.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

  .hidden __backstop_mirror_prepare_executable

BACKSTOP_FUNCTION __backstop_mirror_resolve_first
  _CET_ENDBR
  push %rax
  .cfi_adjust_cfa_offset 8
  call __backstop_mirror_prepare_executable
  pop %rax
  .cfi_adjust_cfa_offset -8
  lea __backstop_mirror_keep_references(%rip), %rax
  ret
BACKSTOP_END __backstop_mirror_resolve_first

  .globl __backstop_first_ifunc
  .hidden __backstop_first_ifunc
  .type __backstop_first_ifunc, @gnu_indirect_function
  .set __backstop_first_ifunc, __backstop_mirror_resolve_first

// What the ifunc resolves to. It only keeps the linker from dropping the two.
BACKSTOP_FUNCTION __backstop_mirror_keep_references
  _CET_ENDBR
  cmpq $0, __backstop_first_ifunc@GOTPCREL(%rip)
  lea .Lpointer(%rip), %rax
  ret
BACKSTOP_END __backstop_mirror_keep_references

  .section .data.rel.ro, "aw"
  .p2align 3
.Lpointer:
  .quad __backstop_first_ifunc

  .section .preinit_array, "aw"
  .p2align 3
  .quad __backstop_first_ifunc
