//===- Target.h - A description of x86-64 Linux ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The sizes and registers that the System V ABI fixes. The passes use these
// names, so that a reader can tell a word from any other eight bytes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_TARGET_H
#define BACKSTOP_X86_TARGET_H

#include "abi/StubFrame.h"
#include "llvm/TargetParser/Triple.h"
#include <cstdint>
#include <iterator>

namespace backstop::x86 {

/// The size of a pointer, a general register, a push and a return address.
inline constexpr int64_t WordSize = 8;

/// The alignment of the stack pointer before a call.
inline constexpr int64_t StackAlignment = 16;

/// The bytes below the stack pointer that a signal handler leaves alone, in an
/// environment for which hasRedZone() holds.
inline constexpr int64_t RedZoneSize = BACKSTOP_RED_ZONE;

/// Registers go by the names that LLVM gives them.
inline constexpr const char *StackRegisterName = "RSP";
inline constexpr const char *FrameRegisterName = "RBP";

struct ScratchRegister {
  const char *Name;
  const char *LowHalfName;
};

/// The registers that a callee may overwrite, in order of preference. Argument
/// and result registers come last.
inline constexpr ScratchRegister ScratchRegisters[] = {
    {"R11", "R11D"}, {"R10", "R10D"}, {"R9", "R9D"},
    {"R8", "R8D"},   {"RCX", "ECX"},  {"RDX", "EDX"},
    {"RSI", "ESI"},  {"RDI", "EDI"},  {"RAX", "EAX"}};
inline constexpr unsigned NumScratch = std::size(ScratchRegisters);

/// A set of scratch registers. Bit N stands for ScratchRegisters[N].
using RegSet = uint16_t;
inline constexpr RegSet AllScratch = (1U << NumScratch) - 1;

/// Whether this file describes \p Target.
inline bool isSupportedTarget(const llvm::Triple &Target) {
  return Target.getArch() == llvm::Triple::x86_64 && !Target.isX32() &&
         Target.isOSLinux();
}

} // namespace backstop::x86

#endif // BACKSTOP_X86_TARGET_H
