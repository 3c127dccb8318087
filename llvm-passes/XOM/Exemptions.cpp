//===- Exemptions.cpp - The reads of code that are meant ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "XOM/Exemptions.h"
#include "Support/Runtime.h"
#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

using namespace llvm;
using namespace backstop;

/// A list of one alias scope. Nothing is in that scope, so to be outside it
/// claims nothing.
static MDNode *signatureTag(LLVMContext &Context) {
  MDBuilder Builder(Context);
  return MDNode::get(Context, Builder.createAliasScope(
                                  "backstop.xom.signature",
                                  Builder.createAliasScopeDomain("backstop")));
}

static bool readsSignature(const LoadInst &Load) {
  if (!Load.hasMetadata(LLVMContext::MD_nosanitize) ||
      !Load.getType()->isIntegerTy(32))
    return false;
  APInt Offset(64, 0);
  Load.getPointerOperand()->stripAndAccumulateConstantOffsets(
      Load.getDataLayout(), Offset, /*AllowNonInbounds=*/true);
  return Offset.getSExtValue() == -8 || Offset.getSExtValue() == -4;
}

void xom::tagSignatureLoads(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I))
      if (!Load->getPointerAddressSpace() && readsSignature(*Load))
        Load->setMetadata(LLVMContext::MD_noalias,
                          signatureTag(F.getContext()));
}

bool xom::isSignatureLoad(const MachineInstr &MI) {
  return !MI.memoperands_empty() &&
         all_of(MI.memoperands(), [](const MachineMemOperand *Access) {
           MDNode *Scopes = Access->getAAInfo().NoAlias;
           return Scopes && Scopes == signatureTag(Scopes->getContext());
         });
}

void xom::openKeyDuring(Function &F) {
  CodeKey Key(*F.getParent());
  IRBuilder<> Entry(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *OldState = Key.open(Entry);
  EscapeEnumerator Exits(F, "backstop.close");
  while (IRBuilder<> *Exit = Exits.Next())
    Key.close(*Exit, OldState);
}
