//===- Context.h - The registers in a signal's context ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Names the registers that the kernel saves for a signal handler by their
// roles. A handler that changes one changes the state in which the thread
// resumes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_CONTEXT_H
#define BACKSTOP_ARCH_X86_64_CONTEXT_H

#include "base/Base.h"

#include <errno.h>
#include <ucontext.h>

namespace backstop::arch {

enum class Register {
  Pc = REG_RIP,
  Sp = REG_RSP,
  Fp = REG_RBP,
  /// The split stack keeps its second stack pointer here.
  DataSp = REG_R14,
  /// A function that realigns its stack may keep its frame's address here.
  FrameBase = REG_RBX,
};

BACKSTOP_INLINE uintptr_t getRegister(const mcontext_t &Machine,
                                      Register Which) {
  return Machine.gregs[int(Which)];
}

BACKSTOP_INLINE void setRegister(mcontext_t &Machine, Register Which,
                                 uintptr_t Value) {
  Machine.gregs[int(Which)] = greg_t(Value);
}

/// Returns the general register that DWARF calls \p Number, which is below 16.
inline uintptr_t getDwarfRegister(const mcontext_t &Machine, unsigned Number) {
  static constexpr uint8_t Places[] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  return Machine.gregs[Places[Number]];
}

/// Reads the registers of the function that this is inlined into.
BACKSTOP_INLINE void readOwnRegisters(uintptr_t &Pc, uintptr_t &Sp,
                                      uintptr_t &Fp, uintptr_t &DataSp,
                                      uintptr_t &FrameBase) {
  asm volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2; mov %%r14, %3"
               : "=a"(Pc), "=c"(Sp), "=d"(Fp), "=S"(DataSp));
  asm volatile("mov %%rbx, %0" : "=a"(FrameBase));
}

/// Whether the memory at \p Context looks like a context that the kernel saved
/// for a handler. getcontext leaves the segment registers out.
BACKSTOP_INLINE bool looksLikeSignalContext(const ucontext_t &Context) {
  constexpr uint16_t UserCodeSegment = 0x33;
  return uint16_t(Context.uc_mcontext.gregs[REG_CSGSFS]) == UserCodeSegment &&
         !Context.uc_link && Context.uc_mcontext.fpregs;
}

/// This is the length of the instruction that makes a system call.
constexpr greg_t SystemCallSize = 2;

/// If the thread is about to return from the system call \p Number with EINTR,
/// has it make the call again instead.
BACKSTOP_INLINE void restartSystemCall(mcontext_t &Machine, long Number) {
  if (Machine.gregs[REG_RAX] != -EINTR)
    return;
  Machine.gregs[REG_RAX] = Number;
  Machine.gregs[REG_RIP] -= SystemCallSize;
}

/// Whether the signal has cut short a system call, which then fails with EINTR
/// or starts again. The instruction leaves the address after itself in rcx.
BACKSTOP_INLINE bool wasInSystemCall(const mcontext_t &Machine) {
  const greg_t Distance = Machine.gregs[REG_RCX] - Machine.gregs[REG_RIP];
  return Distance == SystemCallSize ||
         (!Distance && Machine.gregs[REG_RAX] == -EINTR);
}

/// Erases the context's copy of the address that has faulted.
BACKSTOP_INLINE void eraseFaultAddress(mcontext_t &Machine) {
  Machine.gregs[REG_CR2] = 0;
}

/// Whether the page fault that raised the signal came from a write.
BACKSTOP_INLINE bool isWriteFault(const mcontext_t &Machine) {
  return Machine.gregs[REG_ERR] & 2;
}

} // namespace backstop::arch

#endif // BACKSTOP_ARCH_X86_64_CONTEXT_H
