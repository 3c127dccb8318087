//===- TaskSwitches.cpp - Switches that cross no boundary -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/TaskSwitches.h"
#include "SplitStack/Legalize.h"
#include "Support/Runtime.h"
#include "abi/Symbols.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

bool splitstack::mayCopyStacks(const Module &M) {
  constexpr uint64_t SmallestStack = 1024;
  return any_of(M, [](const Function &F) {
    if (is_contained({"memcpy", "memmove", "__memcpy_chk", "__memmove_chk"},
                     F.getName()))
      return !F.use_empty();
    return F.isIntrinsic() && any_of(F.users(), [](const User *Call) {
             const auto *Copy = dyn_cast<MemTransferInst>(Call);
             const auto *Size =
                 Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
             return Copy && (!Size || Size->getValue().uge(SmallestStack));
           });
  });
}

/// Gives a hash of the return stack, which must be \p Expected unless that is
/// null.
static Value *emitCheck(IRBuilder<> &Builder, const char *Routine,
                        Value *Expected) {
  Type *Word = Builder.getInt64Ty();
  CallInst *Call = Builder.CreateCall(
      declareRuntimeFunction(*Builder.GetInsertBlock()->getModule(), Routine,
                             FunctionType::get(Word, Word, /*isVarArg=*/false)),
      Expected ? Expected : Builder.getInt64(0));
  Call->setDoesNotThrow();
  return Call;
}

static void checkAround(CallInst &Switch) {
  IRBuilder<> Builder(&Switch);
  Value *Before = emitCheck(Builder, symbols::SplitStackCheckSwitch, nullptr);
  Builder.SetInsertPoint(Switch.getParent(), std::next(Switch.getIterator()));
  emitCheck(Builder, symbols::SplitStackCheckSwitch, Before);
}

/// Whether \p Save gives zero unless it has been resumed.
static bool tellsOfResumption(const Instruction &Save) {
  const auto *Call = dyn_cast<CallInst>(&Save);
  return Call && Call->getType()->isIntegerTy() &&
         is_contained({"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"},
                      Call->getCalledOperand()->getName());
}

/// Has \p F take the hash ahead of each of \p Saves, and check it on its way
/// out. Any sooner would be too soon: a new task may start as a copy of this
/// frame's registers, and never return.
static void checkAtExits(Function &F, ArrayRef<Instruction *> Saves) {
  SmallVector<Instruction *> Exits;
  for (BasicBlock &BB : F) {
    if (!isa<ReturnInst>(BB.getTerminator()))
      continue;
    Instruction *Tail = BB.getTerminatingMustTailCall();
    Exits.push_back(Tail ? Tail : BB.getTerminator());
  }
  if (Exits.empty() || Saves.empty())
    return;

  IRBuilder<> Builder(&F.front().front());
  Type *Word = Builder.getInt64Ty();
  Value *Taken = Builder.CreateAlloca(Word), *Hash = Builder.CreateAlloca(Word);
  Builder.SetInsertPointPastAllocas(&F);
  Builder.CreateStore(Builder.getInt64(0), Hash, /*isVolatile=*/true);
  for (Instruction *Save : Saves) {
    const bool Tells = tellsOfResumption(*Save);
    Builder.SetInsertPoint(Save);
    Builder.CreateStore(
        emitCheck(Builder, symbols::SplitStackCheckJump, nullptr),
        Tells ? Taken : Hash,
        /*isVolatile=*/true);
    if (!Tells)
      continue;
    // Most frames are never resumed, and need no second hash.
    Builder.SetInsertPoint(Save->getNextNode());
    Value *Source =
        Builder.CreateSelect(Builder.CreateIsNull(Save), Hash, Taken);
    Builder.CreateStore(Builder.CreateLoad(Word, Source, /*isVolatile=*/true),
                        Hash, /*isVolatile=*/true);
  }
  for (Instruction *Exit : Exits) {
    Builder.SetInsertPoint(Exit);
    Value *Expected = Builder.CreateLoad(Word, Hash, /*isVolatile=*/true);
    Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        Builder.CreateIsNotNull(Expected), Exit, /*Unreachable=*/false));
    emitCheck(Builder, symbols::SplitStackCheckJump, Expected);
  }
}

/// Whether assembly in \p F names \p Register.
static bool assemblyNames(const Function &F, StringRef Register) {
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !Call->isInlineAsm())
      return false;
    const auto &Assembly = *cast<InlineAsm>(Call->getCalledOperand());
    return Assembly.getAsmString().contains_insensitive(Register) ||
           Assembly.getConstraintString().contains(Register);
  });
}

/// Whether \p Save has its buffer in the caller's frame, as error handling
/// does. A scheduler keeps that with its task.
static bool isLocalSave(const CallInst &Save) {
  return Save.arg_size() &&
         isa<AllocaInst>(getUnderlyingObject(Save.getArgOperand(0)));
}

void splitstack::checkTaskSwitches(Function &F, bool MayCopyStacks) {
  SmallVector<Instruction *> Saves;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !Call->getCalledFunction() || Call->isMustTailCall() ||
        !Call->hasFnAttr(Attribute::ReturnsTwice))
      continue;
    const StringRef Name = Call->getCalledFunction()->getName();
    if (Name == "swapcontext")
      checkAround(*Call);
    else if (!Name.contains("vfork") && (MayCopyStacks || !isLocalSave(*Call)))
      Saves.push_back(Call);
  }
  if (pushesCleanupHandler(F))
    return;
  // A switch may take several statements, between which nothing can be called.
  if (assemblyNames(F, "rsp") && assemblyNames(F, "r14"))
    Saves = {&*F.front().getFirstNonPHIOrDbgOrAlloca()};
  checkAtExits(F, Saves);
}
