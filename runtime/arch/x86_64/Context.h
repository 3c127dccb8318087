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

#include <ucontext.h>

namespace backstop::arch {

enum class Register {
  Pc = REG_RIP,
  Sp = REG_RSP,
  Fp = REG_RBP,
};

BACKSTOP_INLINE uintptr_t getRegister(const mcontext_t &Machine,
                                      Register Which) {
  return Machine.gregs[int(Which)];
}

BACKSTOP_INLINE void setRegister(mcontext_t &Machine, Register Which,
                                 uintptr_t Value) {
  Machine.gregs[int(Which)] = greg_t(Value);
}

/// Whether the page fault that raised the signal came from a write.
BACKSTOP_INLINE bool isWriteFault(const mcontext_t &Machine) {
  return Machine.gregs[REG_ERR] & 2;
}

} // namespace backstop::arch

#endif // BACKSTOP_ARCH_X86_64_CONTEXT_H
