//===- BeginThread.S - From a stub's slow path into libc ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Setting a thread up is the one part of the slow paths that may run code which
// uses vector registers.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

BACKSTOP_PRESERVING_STUB __backstop_shadowstack_begin_thread_keeping_vectors, __backstop_shadowstack_begin_thread
