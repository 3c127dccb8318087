//===- DebugValues.cpp - Tell debuggers that the frame is at r14 ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/DebugValues.h"
#include "SplitStack/Frame.h"
#include "SplitStack/Outcome.h"
#include "X86/MachinePass.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

static void moveValue(const x86::ISA &X86, MachineInstr &MI, int64_t Bias) {
  for (MachineOperand &MO : MI.debug_operands()) {
    if (!MO.isReg() || MO.getReg() != X86.RSP)
      continue;
    MO.setReg(X86.R14);
    if (!Bias)
      continue;
    const DIExpression *Old = MI.getDebugExpression();
    SmallVector<uint64_t> Offset;
    DIExpression::appendOffset(Offset, -Bias);
    MI.getDebugExpressionOp().setMetadata(DIExpression::appendOpsToArg(
        Old, Offset, MI.getDebugOperandIndex(&MO),
        /*StackValue=*/!MI.isIndirectDebugValue() && !Old->isComplex()));
  }
}

/// LLVM starts the location of each stack slot from rsp. This pushes a second
/// address, based on r14, on DWARF's stack, and a debugger takes the topmost.
static void moveStackSlots(const x86::ISA &X86, MachineFunction &MF,
                           int64_t Bias) {
  const TargetSubtargetInfo &STI = MF.getSubtarget();
  for (auto &Variable : MF.getInStackSlotVariableDbgInfo()) {
    Register Base;
    StackOffset Offset = STI.getFrameLowering()->getFrameIndexReference(
        MF, Variable.getStackSlot(), Base);
    if (!Variable.Var || Base != X86.RSP)
      continue;
    SmallVector<uint64_t> Address = {
        dwarf::DW_OP_bregx,
        uint64_t(STI.getRegisterInfo()->getDwarfRegNum(X86.R14, false)),
        uint64_t(Offset.getFixed() - Bias)};
    Variable.Expr = DIExpression::prependOpcodes(Variable.Expr, Address);
  }
}

namespace {
struct DebugValuesPass : x86::MachinePass {
  static char ID;
  DebugValuesPass() : MachinePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.setPreservesAll();
    MachinePass::getAnalysisUsage(AU);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    if (!F.getSubprogram() || !isProtected(F) || !x86::isSupportedTarget(MF))
      return false;
    moveStackSlots(isaOf(MF), MF, biasOfBody(MF));
    for (MachineBasicBlock &MBB : MF)
      for (MachineInstr &MI : MBB)
        if (MI.isDebugValue())
          moveValue(isaOf(MF), MI, biasOfBody(MF));
    return true;
  }
};
} // namespace

char DebugValuesPass::ID = 0;
char &splitstack::DebugValuesPassID = DebugValuesPass::ID;

static RegisterPass<DebugValuesPass>
    Registration("backstop-splitstack-debug-values",
                 "Backstop Split Stack Debug Values");
