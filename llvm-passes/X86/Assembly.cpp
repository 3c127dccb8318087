//===- Assembly.cpp - Calls in inline assembly ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Assembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace backstop;

bool x86::assemblyCalls(StringRef Text) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words, " \t\n;:*");
  return any_of(Words, [](StringRef Word) {
    return Word.starts_with_insensitive("call");
  });
}

void x86::frameCallsInAssembly(Function &F) {
  for (Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !Call->isInlineAsm() ||
        !assemblyCalls(
            cast<InlineAsm>(Call->getCalledOperand())->getAsmString()))
      continue;
    // Clobbering a saved register keeps shrink-wrapping from moving the frame.
    IRBuilder<> Builder(&I);
    Builder.CreateCall(InlineAsm::get(
        FunctionType::get(Builder.getVoidTy(), /*isVarArg=*/false), "",
        "~{r15}", /*hasSideEffects=*/true, /*isAlignStack=*/true));
  }
}
