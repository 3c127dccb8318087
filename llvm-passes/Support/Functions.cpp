//===- Functions.cpp - Helpers for functions in the IR --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Functions.h"
#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/EntryExitInstrumenter.h"

using namespace llvm;

bool backstop::hasLabels(const Function &F) {
  return any_of(
      F, [](const BasicBlock &Block) { return Block.hasAddressTaken(); });
}

void backstop::addProfilingCallsNow(Function &F) {
  FunctionAnalysisManager NoAnalyses;
  EntryExitInstrumenterPass(/*PostInlining=*/true).run(F, NoAnalyses);
}
