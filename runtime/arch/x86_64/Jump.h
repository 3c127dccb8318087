//===- Jump.h - A jump that is made at run time -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_ARCH_X86_64_JUMP_H
#define BACKSTOP_ARCH_X86_64_JUMP_H

#include "base/Base.h"

namespace backstop::arch {

/// Writes a function at \p Code that jumps to the address which is stored
/// \p Distance bytes further on.
inline void writeIndirectJump(void *Code, uint32_t Distance) {
  // The instructions are endbr64 and jmp *Offset(%rip).
  struct __attribute__((packed)) Function {
    uint8_t Opcodes[6] = {0xf3, 0x0f, 0x1e, 0xfa, 0xff, 0x25};
    uint32_t Offset;
  };
  *static_cast<Function *>(Code) = {.Offset =
                                        uint32_t(Distance - sizeof(Function))};
}

} // namespace backstop::arch

#endif // BACKSTOP_ARCH_X86_64_JUMP_H
