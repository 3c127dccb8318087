//===- Registers.h - Registers saved by the assembly stubs ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C++ view of the frame that Asm.inc builds.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_REGISTERS_H
#define BACKSTOP_ARCH_X86_64_REGISTERS_H

#include "abi/StubFrame.h"
#include "base/Base.h"

namespace backstop {

/// The caller's registers. The stub loads them back from here.
struct SavedRegisters {
  uintptr_t R11, R10, R9, R8, Rdi, Rsi, Rdx, Rcx, Rax, Rbx, Rbp;
  /// A copy of ReturnAddress, or what the stub chose to push instead.
  uintptr_t Argument;
  char RedZone[BACKSTOP_STUB_RED_ZONE];
  uintptr_t ReturnAddress;

  /// The caller's stack pointer before its call.
  uintptr_t callerSp() const { return uintptr_t(this + 1); }
};

static_assert(offsetof(SavedRegisters, Rbp) ==
              BACKSTOP_STUB_SAVED_REGISTERS * sizeof(uintptr_t));
static_assert(sizeof(SavedRegisters) - offsetof(SavedRegisters, Rbp) ==
              BACKSTOP_STUB_CALLER_SP);

} // namespace backstop

#endif // BACKSTOP_ARCH_X86_64_REGISTERS_H
