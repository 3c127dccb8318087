//===- UnwindRules.h - Keep the unwind table exact ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For passes that touch the stack after the frame has been described.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_UNWINDRULES_H
#define BACKSTOP_X86_UNWINDRULES_H

#include "X86/ISA.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/CodeGen/MachineBasicBlock.h"

namespace backstop::x86 {

/// Epilogues leave the unwind table pointing at the popped copies of the saved
/// registers, which a call or a spill from \p Where overwrites.
void markRegistersRestored(const ISA &X86, llvm::MachineBasicBlock &MBB,
                           llvm::MachineBasicBlock::iterator Where);

/// Finds where the unwind table locates the frame by rsp, so that it has to be
/// told of every push.
class FrameBase {
public:
  FrameBase(const ISA &X86, const llvm::MachineFunction &MF);

  bool isRSPAtStartOf(const llvm::MachineBasicBlock &MBB) const {
    return AtStart[MBB.getNumber()];
  }
  /// Advances \p IsRSP over \p MI.
  void step(const llvm::MachineInstr &MI, bool &IsRSP) const;

private:
  unsigned DwarfRSP;
  llvm::BitVector AtStart;
};

} // namespace backstop::x86

#endif // BACKSTOP_X86_UNWINDRULES_H
