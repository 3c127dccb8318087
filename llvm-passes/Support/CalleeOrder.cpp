//===- CalleeOrder.cpp - Compile self-contained callees first -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/CalleeOrder.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {
struct Node {
  SmallVector<Function *, 2> Callers;
  /// Calls whose target is not yet known to be self-contained.
  unsigned OpenCalls = 0;
  /// The index of the function that this one is to precede, or its own.
  unsigned Position = 0;
  /// This function's place among the self-contained ones, callees first.
  unsigned Rank = ~0U;
};
} // namespace

void backstop::orderCalleesFirst(Module &M) {
  DenseMap<Function *, Node> Nodes;
  SmallVector<Function *> Order;
  for (Function &F : M) {
    Nodes[&F].Position = Order.size();
    Order.push_back(&F);
  }

  SmallVector<Function *> Contained;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || isa<IntrinsicInst>(Call) || Call->isInlineAsm() ||
          Call->getCalledFunction() == &F ||
          isa<UnreachableInst>(I.getParent()->getTerminator()))
        continue;
      ++Nodes[&F].OpenCalls;
      if (Function *Callee = Call->getCalledFunction())
        Nodes[Callee].Callers.push_back(&F);
    }
    if (F.hasLocalLinkage() && Nodes[&F].OpenCalls == 0)
      Contained.push_back(&F);
  }

  for (unsigned Rank = 0; Rank != Contained.size(); ++Rank) {
    Node &Callee = Nodes[Contained[Rank]];
    Callee.Rank = Rank;
    for (Function *Caller : Callee.Callers)
      if (--Nodes[Caller].OpenCalls == 0 && Caller->hasLocalLinkage())
        Contained.push_back(Caller);
  }
  for (Function *F : reverse(Contained)) {
    Node &Callee = Nodes[F];
    for (Function *Caller : Callee.Callers)
      Callee.Position = std::min(Callee.Position, Nodes[Caller].Position);
  }

  sort(Order, [&](Function *A, Function *B) {
    return std::tie(Nodes[A].Position, Nodes[A].Rank) <
           std::tie(Nodes[B].Position, Nodes[B].Rank);
  });
  for (Function *F : Order)
    M.getFunctionList().splice(M.end(), M.getFunctionList(), F->getIterator());
}
