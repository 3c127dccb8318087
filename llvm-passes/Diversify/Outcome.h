//===- Outcome.h - What is done to each function --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_OUTCOME_H
#define BACKSTOP_DIVERSIFY_OUTCOME_H

#include "Diversify/Permutation.h"
#include "Diversify/Request.h"
#include "Support/FunctionRecords.h"
#include "abi/Records.h"

namespace llvm {
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace backstop::diversify {

/// Notes what the next three need to know of \p F's instructions. Later passes
/// delete dead code, and the answers must stay as \p F was prepared for.
void surveyBody(llvm::Function &F);

// Each of these gives an empty string if there is no reason.
llvm::StringRef reasonNotToPermute(const llvm::Function &F);
llvm::StringRef reasonToLeaveReturnAddress(const llvm::Function &F);

/// What is done to the return address of \p F itself.
Returns ownReturns(const llvm::Function &F);

FunctionRecord recordOf(const llvm::Function &F, const Layout &Pieces);

void emitRemarks(llvm::MachineOptimizationRemarkEmitter &Emitter,
                 const llvm::MachineFunction &MF, const Layout &Pieces);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_OUTCOME_H
