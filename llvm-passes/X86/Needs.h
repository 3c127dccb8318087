//===- Needs.h - What a mechanism may need of a function ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Targets, flags and attributes can each take away something that a mechanism
// relies on. A mechanism lists those things, and gets the cause to tell the
// user.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_NEEDS_H
#define BACKSTOP_X86_NEEDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace backstop::x86 {

enum class Need {
  SupportedTarget,
  /// Return addresses are at least 16 bytes apart, so each has a whole slot.
  AlignedStack,
  /// Data just below the stack pointer survives an interrupt.
  RedZone,
  /// The frame is on the caller's stack.
  OneStack,
  /// The entry block runs once.
  SingleEntry,
  /// No tail call can move the return address.
  FixedReturnAddress,
  /// No later pass reads the return address.
  UnreadReturnAddress,
  /// Callers expect r11 to be overwritten.
  FreeR11,
  /// No later pass moves the blocks.
  FinalLayout,
};

/// Why \p MF fails the first of \p Needs that it does, or an empty string.
llvm::StringRef findUnmetNeed(const llvm::MachineFunction &MF,
                              llvm::ArrayRef<Need> Needs);

} // namespace backstop::x86

#endif // BACKSTOP_X86_NEEDS_H
