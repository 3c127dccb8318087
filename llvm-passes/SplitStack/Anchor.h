//===- Anchor.h - A return stack that can be found again ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// After longjmp, or code that may overwrite r14, nothing trustworthy points to
// the return stack. A function with such a place continues its return stack at
// a slot that follows from its frame's address, and keeps the old pointer
// there.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_ANCHOR_H
#define BACKSTOP_SPLITSTACK_ANCHOR_H

#include "SplitStack/UnwindTable.h"
#include "llvm/Support/Error.h"

namespace backstop::splitstack {

/// Whether \p MI is one of the instructions that these functions emit.
bool handlesAnchor(const llvm::MachineInstr &MI);

/// Finds the anchor again after each instruction that loses it. Runs before
/// toggles are placed; its code needs the data stack.
llvm::Error findAnchorAgain(const x86::ISA &X86, llvm::MachineFunction &MF);

/// At the function's entry.
void dropAnchor(const x86::ISA &X86, llvm::MachineBasicBlock &MBB,
                llvm::MachineBasicBlock::iterator Where, UnwindTable &Table);

/// Before the exit \p MI.
void raiseAnchor(const x86::ISA &X86, llvm::MachineInstr &MI,
                 UnwindTable &Table);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_ANCHOR_H
