//===- Prepare.cpp - Ready a module for diversification -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Prepare.h"
#include "Diversify/Encryption.h"
#include "Diversify/Kernel.h"
#include "Diversify/Labels.h"
#include "Diversify/Outcome.h"
#include "Diversify/Trampolines.h"
#include "Support/Environment.h"
#include "Support/Registry.h"
#include "Support/Request.h"
#include "Support/Runtime.h"
#include "abi/Symbols.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

/// Only the unwind tables tell where the callers of \p F keep their return
/// addresses, and under which keys.
static void traceOuterReturnAddresses(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->getIntrinsicID() != Intrinsic::returnaddress ||
        cast<Constant>(Call->getArgOperand(0))->isNullValue())
      continue;
    IRBuilder<> Builder(Call);
    CallInst *Traced = Builder.CreateCall(
        F.getParent()->getOrInsertFunction(symbols::DiversifyReturnAddress,
                                           Call->getFunctionType()),
        Call->getArgOperand(0));
    Traced->setDoesNotThrow();
    Call->replaceAllUsesWith(Traced);
    Call->eraseFromParent();
  }
}

/// Lets \p F find return addresses, its own and its callers'.
static void recoverReturnAddresses(Function &F, Returns How) {
  if (isInKernel(F))
    return recoverKernelReturnAddresses(F);
  if (How == Returns::Xor)
    openKeysForBacktraces(F);
  traceOuterReturnAddresses(F);
  if (ownReturns(F) == Returns::Xor)
    prepareForEncryption(F);
}

static void prepareFunction(Function &F) {
  Settings Wanted = settingsOf(F);
  if (!Wanted.Excluded) {
    // Clang puts initialisers there only to keep them together.
    if (F.getSection() == ".text.startup")
      F.setSection("");
    // The outliner runs later, and would move code out of the function.
    F.addFnAttr("nooutline");
    if (Wanted.HidesPointers && !Wanted.ExcludedFromHiding)
      makeLabelsRelative(F);
    surveyBody(F);
  }
  if (ownReturns(F) != Returns::None)
    F.addFnAttr(ChangesLaterAttr);
  if (Wanted.Addresses != Returns::None)
    recoverReturnAddresses(F, Wanted.Addresses);
}

static bool conflictsWithStacks(const Module &M, Returns Own) {
  return (Own != Returns::None && isRequested(M, Mechanism::SplitStack)) ||
         (Own == Returns::Decoy && isRequested(M, Mechanism::ShadowStack));
}

void diversify::prepareModule(Module &M) {
  bool Encrypts = false;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclarationForLinker())
      continue;
    prepareFunction(*F);
    if (conflictsWithStacks(M, ownReturns(*F)))
      return M.getContext().emitError(
          "-fsanitize-diversify-returns= meets a split or shadow stack that "
          "it cannot work with in one module; use the same flags for all "
          "that is optimised at link time");
    Encrypts |= ownReturns(*F) == Returns::Xor;
  }
  createTrampolines(M);
  // lld would put the functions in the order of this call graph.
  dropFlag(M, "CG Profile");
  if (!canLinkRuntime(environmentOf(M)))
    return;
  addRuntimeConstructor(M, symbols::DiversifyInit);
  if (M.getFunction(symbols::DiversifyReturnAddress))
    addRuntimeConstructor(M, symbols::DiversifyInitTraces);
  // A library must not export the interposers that this brings in.
  if (Encrypts && isCodeHiddenWithKey(M) && !isFitForSharedLibrary(M) &&
      !isForSharedLibrary())
    addRuntimeConstructor(M, symbols::DiversifyInitBacktrace);
  // The code may be unable to run if this finds that the keys are missing.
  if (Encrypts)
    addRuntimeConstructor(M, symbols::DiversifyInitXor,
                          /*Priority=*/0);
}
