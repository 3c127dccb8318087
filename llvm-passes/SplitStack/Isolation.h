//===- Isolation.h - The return stacks as a guarded region ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_ISOLATION_H
#define BACKSTOP_SPLITSTACK_ISOLATION_H

#include "RangeChecks/RangeChecks.h"
#include "SplitStack/Request.h"

namespace backstop::splitstack {

inline ranges::Region returnStacks(const llvm::Function &F) {
  static constexpr llvm::StringLiteral SlowPaths[] = {
      "__backstop_splitstack_check_abort", "__backstop_splitstack_check_trap",
      "__backstop_splitstack_check_recover"};
  ranges::Region Result = {"__backstop_splitstack_bound"};
  if (!hasAllDataAbove(*F.getParent())) {
    Result.Start = "__backstop_splitstack_start";
    Result.Size = "__backstop_splitstack_size";
  }
  Result.SlowPath = SlowPaths[llvm::to_underlying(settingsOf(F).OnViolation)];
  Result.IsMovable = Result.GuardsReads = Result.GuardsWrites = true;
  return Result;
}

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_ISOLATION_H
