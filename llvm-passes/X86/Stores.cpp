//===- Stores.cpp - What an instruction may overwrite ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Stores.h"
#include "X86/Accesses.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalVariable.h"

using namespace llvm;
using namespace backstop::x86;

StoreAnalysis::StoreAnalysis(const ISA &X86, const MachineFunction &MF,
                             const FrameOffsets &Frame)
    : X86(X86), Frame(Frame) {
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB)
      // A push of an undefined register only makes room for a local.
      if (MI.getFlag(MachineInstr::FrameSetup) && X86.isIn(Family::Push, MI) &&
          !(MI.getOperand(0).isReg() && MI.getOperand(0).isUndef()))
        LocalsEnd -= WordSize;
}

/// The number of bytes that \p MI stores.
static std::optional<uint64_t> findSize(const MachineInstr &MI) {
  std::optional<uint64_t> Size;
  for (const MachineMemOperand *Access : MI.memoperands()) {
    if (!Access->getSize().hasValue())
      return std::nullopt;
    if (Access->isStore())
      Size = std::max<uint64_t>(Size.value_or(0), Access->getSize().getValue());
  }
  return Size;
}

bool StoreAnalysis::staysInFrame(std::optional<int64_t> Offset,
                                 uint64_t Size) const {
  return Offset && *Offset + static_cast<int64_t>(Size) <= LocalsEnd;
}

bool StoreAnalysis::staysInSmallGlobal(const MachineInstr &MI, unsigned First,
                                       uint64_t Size) const {
  const MachineOperand &BaseReg = MI.getOperand(First + Base);
  const MachineOperand &Symbol = MI.getOperand(First + Disp);
  if (!BaseReg.isReg() || (BaseReg.getReg() && BaseReg.getReg() != X86.RIP) ||
      MI.getOperand(First + Index).getReg() ||
      MI.getOperand(First + Segment).getReg() || !Symbol.isGlobal() ||
      Symbol.getTargetFlags() || Symbol.getOffset() < 0)
    return false;
  const auto *Variable = dyn_cast<GlobalVariable>(Symbol.getGlobal());
  if (!Variable || !Variable->getValueType()->isSized())
    return false;
  uint64_t Extent =
      MI.getMF()->getDataLayout().getTypeAllocSize(Variable->getValueType());
  return Extent <= LargestNonStack && Symbol.getOffset() + Size <= Extent;
}

bool StoreAnalysis::isHarmless(const MachineInstr &MI,
                               const FrameState &State) const {

  if (X86.isIn(Family::Push, MI) || MI.isCall(MachineInstr::IgnoreBundle))
    return State.SP && *State.SP <= 0;
  if (!MI.mayStore(MachineInstr::IgnoreBundle))
    return X86.isIn(Family::NoStore, MI) || !MI.hasUnmodeledSideEffects();
  if (X86.isIn(Family::StrayStore, MI) || MI.hasUnmodeledSideEffects())
    return false;

  std::optional<unsigned> First = findAddress(MI.getDesc());
  std::optional<uint64_t> Size = findSize(MI);
  return First && Size &&
         (staysInFrame(Frame.offsetOf(MI, *First, State), *Size) ||
          staysInSmallGlobal(MI, *First, *Size));
}
