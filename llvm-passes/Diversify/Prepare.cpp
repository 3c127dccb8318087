//===- Prepare.cpp - Ready a module for diversification -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Prepare.h"
#include "Diversify/Encryption.h"
#include "Diversify/Labels.h"
#include "Diversify/Outcome.h"
#include "Diversify/Trampolines.h"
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

void diversify::prepareModule(Module &M) {
  bool Encrypts = false;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclarationForLinker())
      continue;
    Settings Wanted = settingsOf(*F);
    if (Wanted.Addresses == Returns::Xor)
      openKeysForBacktraces(*F);
    if (Wanted.Addresses != Returns::None)
      traceOuterReturnAddresses(*F);
    if (Wanted.Excluded)
      continue;
    // Clang puts initialisers there only to keep them together.
    if (F->getSection() == ".text.startup")
      F->setSection("");
    // The outliner runs later, and would move code out of the function.
    F->addFnAttr("nooutline");
    if (Wanted.HidesPointers && !Wanted.ExcludedFromHiding)
      makeLabelsRelative(*F);
    surveyBody(*F);
    Returns Own = ownReturns(*F);
    if (Own != Returns::None) {
      F->addFnAttr(ChangesLaterAttr);
      if (backstop::isRequested(M, Mechanism::SplitStack) ||
          (Own == Returns::Decoy &&
           backstop::isRequested(M, Mechanism::ShadowStack)))
        return M.getContext().emitError(
            "-fsanitize-diversify-returns= meets a split or shadow stack that "
            "it cannot work with in one module; use the same flags for all "
            "that is optimised at link time");
    }
    if (Own == Returns::Xor) {
      prepareForEncryption(*F);
      Encrypts = true;
    }
  }
  createTrampolines(M);
  // lld would put the functions in the order of this call graph.
  dropFlag(M, "CG Profile");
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
