//===- Registers.h - Registers saved by the assembly stubs ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C++ view of the frame that Asm.inc builds. The two must agree.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_REGISTERS_H
#define BACKSTOP_ARCH_X86_64_REGISTERS_H

#include "base/Base.h"

namespace backstop {

/// The caller's registers. The stub loads them back from here.
struct SavedRegisters {
  uintptr_t R11, R10, R9, R8, Rdi, Rsi, Rdx, Rcx, Rax, Rbx, Rbp;
  /// A copy of ReturnAddress, or what the stub chose to push instead.
  uintptr_t Argument;
  char RedZone[120];
  uintptr_t ReturnAddress;

  /// The caller's stack pointer before its call.
  uintptr_t callerSp() const { return uintptr_t(this + 1); }
};

} // namespace backstop

#endif // BACKSTOP_ARCH_X86_64_REGISTERS_H
