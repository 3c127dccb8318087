//===- Replace.cpp - Replace many constants at once -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Replace.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalValue.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace backstop;

void diversify::replaceConstants(ArrayRef<Replacement> Replacements) {
  ValueToValueMapTy Map;
  // The old constants, and the tables and expressions that hold them.
  SetVector<Constant *> Holders;
  for (auto [Old, New] : Replacements) {
    Map[Old] = New;
    Holders.insert(Old);
  }
  SmallVector<Use *> Uses;
  for (size_t I = 0; I != Holders.size(); ++I) {
    for (Use &U : Holders[I]->uses()) {
      auto *Holder = dyn_cast<Constant>(U.getUser());
      if (Holder && !isa<GlobalValue>(Holder))
        Holders.insert(Holder);
      else
        Uses.push_back(&U);
    }
  }
  ValueMapper Mapper(Map, RF_IgnoreMissingLocals);
  for (Use *U : Uses)
    U->set(Mapper.mapValue(*U->get()));
}
