//===- Isolation.h - The return stacks as a guarded region ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_ISOLATION_H
#define BACKSTOP_SPLITSTACK_ISOLATION_H

#include "RangeChecks/RangeChecks.h"
#include "SplitStack/Request.h"
#include "abi/Symbols.h"

namespace backstop::splitstack {

inline ranges::Region returnStacks(const llvm::Function &F) {
  ranges::Region Result = {symbols::SplitStackBound};
  if (!hasAllDataAbove(*F.getParent())) {
    Result.Start = symbols::SplitStackStart;
    Result.Size = symbols::SplitStackSize;
  }
  Settings Wanted = settingsOf(F);
  Result.SlowPath = symbols::SplitStackCheck[Wanted.OnViolation];
  Result.IsMovable = Result.GuardsWrites = true;
  Result.GuardsReads = Wanted.Isolates == Isolation::All;
  return Result;
}

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_ISOLATION_H
