//===- SegmentWrites.cpp - Code that takes %gs for itself -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/SegmentWrites.h"
#include "ShadowStack/Outcome.h"
#include "abi/Symbols.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;

// From the kernel's ABI: SYS_arch_prctl and ARCH_SET_GS.
static constexpr uint64_t ArchPrctl = 158, SetGS = 0x1001;

static bool passes(const CallBase &Call, uint64_t Number) {
  return any_of(Call.args(), [&](const Value *Argument) {
    const auto *Known = dyn_cast<ConstantInt>(Argument);
    return Known && Known->equalsInt(Number);
  });
}

static bool maySetBase(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand())) {
    StringRef Text = Asm->getAsmString();
    return Text.contains_insensitive("wrgsbase") ||
           (Text.contains_insensitive("syscall") && passes(*Call, SetGS));
  }
  const Function *Callee = Call->getCalledFunction();
  if (!Callee)
    return false;
  return Callee->getIntrinsicID() == Intrinsic::x86_wrgsbase_32 ||
         Callee->getIntrinsicID() == Intrinsic::x86_wrgsbase_64 ||
         (passes(*Call, SetGS) &&
          (Callee->getName() == "arch_prctl" ||
           (Callee->getName() == "syscall" && passes(*Call, ArchPrctl))));
}

static bool needsBase(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return isa<ReturnInst>(I) && !I.getParent()->getTerminatingMustTailCall();
  const Function *Callee = Call->getCalledFunction();
  return Call->isMustTailCall() || (Callee && !Callee->isDeclaration() &&
                                    !shadowstack::reasonToSkip(*Callee));
}

void shadowstack::checkBaseAfterWrites(Function &F) {
  if (none_of(instructions(F), maySetBase))
    return;
  FunctionCallee Check = F.getParent()->getOrInsertFunction(
      symbols::ShadowStackCheckBase, Type::getVoidTy(F.getContext()));
  for (Instruction &I : instructions(F))
    if (needsBase(I))
      IRBuilder<>(&I).CreateCall(Check)->setDoesNotThrow();
}
