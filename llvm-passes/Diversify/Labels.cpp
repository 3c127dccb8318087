//===- Labels.cpp - Tables that do not point into the code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Labels.h"
#include "Diversify/Replace.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace backstop;

/// Keeps a label's value from being null.
static constexpr int64_t Bias = 1 << 30;

/// Does what the code generator would with a switch that is dense as a whole.
static void lowerToTable(SwitchInst &Switch) {
  constexpr unsigned FewestCases = 6, MostEntriesPerCase = 10;
  if (Switch.getNumCases() < FewestCases)
    return;
  auto Values = map_to_vector(Switch.cases(), [](const auto &Case) {
    return Case.getCaseValue()->getValue();
  });
  auto IsLess = [](const APInt &A, const APInt &B) { return A.slt(B); };
  APInt Lowest = *min_element(Values, IsLess);
  APInt Span = *max_element(Values, IsLess) - Lowest;
  if (Span.uge(MostEntriesPerCase * Values.size()))
    return;

  BasicBlock *From = Switch.getParent();
  Function &F = *From->getParent();
  // An edge from an indirect branch cannot be split, so each gets a block now.
  MapVector<BasicBlock *, BasicBlock *> Edges;
  for (BasicBlock *To : successors(From)) {
    BasicBlock *&Edge = Edges[To];
    if (Edge)
      continue;
    Edge = BasicBlock::Create(F.getContext(), "", &F, To);
    BranchInst::Create(To, Edge)->setDebugLoc(Switch.getDebugLoc());
    // One edge stands for all the cases that lead to the block.
    for (PHINode &Phi : To->phis()) {
      Phi.setIncomingBlock(Phi.getBasicBlockIndex(From), Edge);
      Phi.removeIncomingValueIf(
          [&](unsigned I) { return Phi.getIncomingBlock(I) == From; });
    }
  }

  BasicBlock *Default = Edges[Switch.getDefaultDest()];
  SmallVector<Constant *> Entries(Span.getZExtValue() + 1,
                                  BlockAddress::get(Default));
  for (auto [Case, Value] : zip_equal(Switch.cases(), Values))
    Entries[(Value - Lowest).getZExtValue()] =
        BlockAddress::get(Edges[Case.getCaseSuccessor()]);
  IRBuilder<> Builder(&Switch);
  auto *Type = ArrayType::get(Builder.getPtrTy(), Entries.size());
  auto *Table = new GlobalVariable(*F.getParent(), Type, /*isConstant=*/true,
                                   GlobalValue::PrivateLinkage,
                                   ConstantArray::get(Type, Entries), "labels");
  Table->setComdat(F.getComdat());

  Value *Index =
      Builder.CreateSub(Switch.getCondition(), Builder.getInt(Lowest));
  BasicBlock *Jump =
      BasicBlock::Create(F.getContext(), "", &F, From->getNextNode());
  Builder.CreateCondBr(Builder.CreateICmpULE(Index, Builder.getInt(Span)), Jump,
                       Default);
  Builder.SetInsertPoint(Jump);
  Value *Entry =
      Builder.CreateGEP(Builder.getPtrTy(), Table,
                        Builder.CreateZExtOrTrunc(Index, Builder.getInt64Ty()));
  IndirectBrInst *Branch =
      Builder.CreateIndirectBr(Builder.CreateLoad(Builder.getPtrTy(), Entry));
  for (BasicBlock *Edge : make_second_range(Edges))
    Branch->addDestination(Edge);
  Switch.eraseFromParent();
}

template <typename Terminator>
static SmallVector<Terminator *> allOf(Function &F) {
  SmallVector<Terminator *> Found;
  for (BasicBlock &Block : F)
    if (auto *Each = dyn_cast<Terminator>(Block.getTerminator()))
      Found.push_back(Each);
  return Found;
}

static bool isAssembly(const User *U) {
  auto *Call = dyn_cast<CallBase>(U);
  return Call && Call->isInlineAsm();
}

void diversify::makeLabelsRelative(Function &F) {
  EliminateUnreachableBlocks(F);
  if (!F.getFnAttribute("no-jump-tables").getValueAsBool())
    for (SwitchInst *Switch : allOf<SwitchInst>(F))
      lowerToTable(*Switch);
  F.addFnAttr("no-jump-tables", "true");

  SmallVector<IndirectBrInst *> Branches = allOf<IndirectBrInst>(F);
  Type *Word = Type::getInt64Ty(F.getContext());
  SetVector<BasicBlock *> Targets;
  for (IndirectBrInst *Branch : Branches)
    Targets.insert_range(Branch->successors());
  // A label that no goto leads to would give the function away all the same.
  for (BasicBlock &Block : F)
    if (BlockAddress *Label = BlockAddress::lookup(&Block);
        Label && none_of(Label->users(), isAssembly))
      Targets.insert(&Block);
  SmallVector<Constant *> Labels;
  for (BasicBlock *Block : Targets)
    if (BlockAddress *Label = BlockAddress::lookup(Block))
      Labels.push_back(Label);
  if (Labels.empty())
    return;
  Constant *Base = Labels.front();
  SmallVector<Replacement> Distances;
  for (Constant *Label : Labels) {
    Constant *Distance =
        ConstantExpr::getSub(ConstantExpr::getPtrToInt(Label, Word),
                             ConstantExpr::getPtrToInt(Base, Word));
    Distances.emplace_back(
        Label, ConstantExpr::getIntToPtr(
                   ConstantExpr::getAdd(Distance, ConstantInt::get(Word, Bias)),
                   Label->getType()));
  }
  replaceConstants(Distances);
  for (IndirectBrInst *Branch : Branches) {
    IRBuilder<> Builder(Branch);
    Value *Biased = Builder.CreatePtrToInt(Branch->getAddress(), Word);
    Branch->setAddress(Builder.CreatePtrAdd(
        Base, Builder.CreateSub(Biased, Builder.getInt64(Bias))));
  }
}

void diversify::recomputeLabels(MachineFunction &MF) {
  MachineRegisterInfo &MRI = MF.getRegInfo();
  SmallVector<MachineInstr *> Definitions;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (MI.getDesc().isRematerializable() && !MI.mayLoad() &&
          any_of(
              MI.operands(),
              [](const MachineOperand &MO) { return MO.isBlockAddress(); }) &&
          none_of(MI.all_uses(), [](const MachineOperand &MO) {
            return MO.getReg().isVirtual();
          }))
        Definitions.push_back(&MI);

  for (MachineInstr *MI : Definitions) {
    Register Old = MI->getOperand(0).getReg();
    if (!Old.isVirtual() || !MRI.hasOneDef(Old))
      continue;
    for (MachineOperand &Use :
         make_early_inc_range(MRI.use_nodbg_operands(Old))) {
      MachineInstr &User = *Use.getParent();
      MachineInstr *Copy = MF.CloneMachineInstr(MI);
      Copy->getOperand(0).setReg(MRI.cloneVirtualRegister(Old));
      MachineBasicBlock &MBB = *User.getParent();
      MBB.insert(User.isTerminator() ? MBB.getFirstTerminator()
                                     : MachineBasicBlock::iterator(User),
                 Copy);
      Use.setReg(Copy->getOperand(0).getReg());
    }
    MRI.markUsesInDebugValueAsUndef(Old);
    MI->eraseFromParent();
  }
}
