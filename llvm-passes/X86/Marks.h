//===- Marks.h - Marks on machine instructions ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A plugin cannot add instruction flags, so Backstop borrows NoMerge. LLVM sets
// it only on traps, on assembly and on calls with a register mask. The kind of
// instruction says what it means, and only markOf() reads it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_MARKS_H
#define BACKSTOP_X86_MARKS_H

#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/IR/Attributes.h"

namespace backstop::x86 {

inline constexpr llvm::MachineInstr::MIFlag MarkFlag =
    llvm::MachineInstr::NoMerge;
/// On a call in the IR, this becomes the flag.
inline constexpr llvm::Attribute::AttrKind MarkAttr = llvm::Attribute::NoMerge;

enum class Mark {
  None,
  /// A call without a register mask, from Builder::callInert().
  InertCall,
  /// Any other call, in a function with calls that return twice. This means
  /// something only if a mechanism has removed the flag from the other calls.
  ReturnsTwice,
  /// Not a call, but part of the code by which a mechanism moves to a second
  /// stack or finds it again. Such code names the stack pointers as they are.
  StackSwitch,
};

Mark markOf(const llvm::MachineInstr &MI);

inline bool isInertCall(const llvm::MachineInstr &MI) {
  return markOf(MI) == Mark::InertCall;
}

} // namespace backstop::x86

#endif // BACKSTOP_X86_MARKS_H
