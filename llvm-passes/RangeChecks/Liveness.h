//===- Liveness.h - Live registers within a block -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM draws the edge to a landing pad, or to the label of an asm goto, from
// the end of a block, although it leaves from the middle. Code that is inserted
// before that point must spare the registers that the edge needs.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_LIVENESS_H
#define BACKSTOP_RANGECHECKS_LIVENESS_H

#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

namespace backstop::ranges {

inline bool isEnteredMidBlock(const llvm::MachineBasicBlock &MBB) {
  return MBB.isEHPad() || MBB.isInlineAsmBrIndirectTarget();
}

inline bool mayLeaveMidBlock(const llvm::MachineInstr &MI) {
  return MI.isCall() || MI.getOpcode() == llvm::TargetOpcode::INLINEASM_BR;
}

/// Walks a block from its end.
class Liveness {
public:
  explicit Liveness(const llvm::MachineBasicBlock &MBB)
      : Live(*MBB.getParent()->getSubtarget().getRegisterInfo()) {
    Live.addLiveOutsNoPristines(MBB);
    llvm::copy_if(MBB.successors(), std::back_inserter(SideExits),
                  [](const auto *Next) { return isEnteredMidBlock(*Next); });
  }

  void stepBackward(const llvm::MachineInstr &MI) {
    if (MI.isDebugInstr())
      return;
    if (mayLeaveMidBlock(MI))
      for (const llvm::MachineBasicBlock *Exit : SideExits)
        Live.addLiveInsNoPristines(*Exit);
    Live.stepBackward(MI);
  }

  void addUse(llvm::MCRegister Reg) { Live.addReg(Reg); }

  const llvm::LivePhysRegs &registers() const { return Live; }
  llvm::ArrayRef<llvm::MachineBasicBlock *> sideExits() const {
    return SideExits;
  }

private:
  llvm::LivePhysRegs Live;
  llvm::SmallVector<llvm::MachineBasicBlock *, 1> SideExits;
};

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_LIVENESS_H
