//===- Syscall.inc - System calls for the assembly stubs ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each macro takes the call's remaining arguments in the registers that the kernel
// expects. It leaves the result in rax, and clobbers rcx and r11.
//
//===----------------------------------------------------------------------===//

#include <asm/prctl.h>
#include <asm/unistd.h>

// Calls arch_prctl(\code, rsi). Also clobbers rdi.
.macro BACKSTOP_ARCH_PRCTL code
  mov $\code, %edi
  mov $__NR_arch_prctl, %eax
  syscall
.endm

// Calls rt_sigprocmask(edi, rsi, rdx, r10).
.macro BACKSTOP_CHANGE_SIGNAL_MASK
  mov $__NR_rt_sigprocmask, %eax
  syscall
.endm
