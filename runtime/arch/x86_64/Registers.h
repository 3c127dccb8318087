//===- Registers.h - The general registers ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is how C++ sees the frame that Asm.inc builds, and how unwind tables
// number the registers.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_REGISTERS_H
#define BACKSTOP_ARCH_X86_64_REGISTERS_H

#include "abi/StubFrame.h"
#include "base/Base.h"

namespace backstop {

/// DWARF's numbers for some registers.
enum DwarfRegister : uint8_t {
  DwarfRax = 0,
  DwarfRdx = 1,
  DwarfRbx = 3,
  DwarfRbp = 6,
  DwarfRsp = 7,
  DwarfR11 = 11,
  DwarfR14 = 14,
  DwarfReturnAddress = 16,
  NoRegister = 0xff,
};

/// Holds the registers of the code that called a stub. The stub loads them back
/// from here, so a change reaches that code.
struct SavedRegisters {
  uintptr_t R11, R10, R9, R8, Rdi, Rsi, Rdx, Rcx, Rax, Rbx, Rbp;
  /// This is a copy of ReturnAddress, unless the stub pushed another value.
  uintptr_t Argument;
  char RedZone[BACKSTOP_STUB_RED_ZONE];
  uintptr_t ReturnAddress;

  /// Returns the caller's stack pointer as it was before its call.
  uintptr_t callerSp() const { return uintptr_t(this + 1); }
};

static_assert(offsetof(SavedRegisters, Rbp) ==
              BACKSTOP_STUB_SAVED_REGISTERS * sizeof(uintptr_t));
static_assert(sizeof(SavedRegisters) - offsetof(SavedRegisters, Rbp) ==
              BACKSTOP_STUB_CALLER_SP);

} // namespace backstop

#endif // BACKSTOP_ARCH_X86_64_REGISTERS_H
