//===- Functions.cpp - Helpers for functions in the IR --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Functions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/EntryExitInstrumenter.h"

using namespace llvm;

bool backstop::hasLabels(const Function &F) {
  return any_of(
      F, [](const BasicBlock &Block) { return Block.hasAddressTaken(); });
}

bool backstop::callsEHReturn(const Function &F) {
  const Function *EHReturn = F.getParent()->getFunction("llvm.eh.return.i64");
  return EHReturn && any_of(EHReturn->users(), [&](const User *Call) {
           return cast<Instruction>(Call)->getFunction() == &F;
         });
}

bool backstop::isCommonConvention(CallingConv::ID CC) {
  return is_contained({CallingConv::C, CallingConv::Fast,
                       CallingConv::PreserveMost, CallingConv::PreserveAll,
                       CallingConv::Win64, CallingConv::X86_64_SysV},
                      CC);
}

CallBase &backstop::replaceCall(CallBase &Old, FunctionCallee Callee,
                                ArrayRef<Value *> Arguments) {
  IRBuilder<> Builder(&Old);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Old))
    New = Builder.CreateInvoke(Callee, Invoke->getNormalDest(),
                               Invoke->getUnwindDest(), Arguments);
  else
    New = Builder.CreateCall(Callee, Arguments);
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
  return *New;
}

void backstop::addProfilingCallsNow(Function &F) {
  FunctionAnalysisManager NoAnalyses;
  EntryExitInstrumenterPass(/*PostInlining=*/true).run(F, NoAnalyses);
}
