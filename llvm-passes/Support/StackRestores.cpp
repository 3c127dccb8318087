//===- StackRestores.cpp - Keep reads ahead of a restore ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/StackRestores.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// The register coalescer moves a restore up to the definition of its operand,
/// past any barrier. So the barrier has to be that definition.
static void fence(CallBase &Restore) {
  Value *Saved = Restore.getArgOperand(0);
  Type *Pointer = Saved->getType();
  InlineAsm *Barrier =
      InlineAsm::get(FunctionType::get(Pointer, Pointer, /*isVarArg=*/false),
                     "", "=r,0,~{memory}", /*hasSideEffects=*/true);
  CallInst *Copy = IRBuilder<>(&Restore).CreateCall(Barrier, Saved);
  Copy->setDoesNotThrow();
  Restore.setArgOperand(0, Copy);
}

void backstop::fenceStackRestores(Module &M) {
  for (Function &F : M)
    if (F.getIntrinsicID() == Intrinsic::stackrestore)
      for (User *Call : F.users())
        fence(*cast<CallBase>(Call));
}
