//===- Restorer.S - Where a handler returns to ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This serves the handlers that are set before libc's sigaction can be called.
//
//===----------------------------------------------------------------------===//

#include "arch/x86_64/Asm.inc"

#include <asm/unistd.h>

BACKSTOP_FUNCTION __backstop_return_from_signal
  .cfi_undefined %rip
  mov $__NR_rt_sigreturn, %eax
  syscall
BACKSTOP_END __backstop_return_from_signal
