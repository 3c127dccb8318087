//===- Outcome.h - What the shadow stack did to a function ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chooses each function's outcome, and gives it a record and a remark.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_OUTCOME_H
#define BACKSTOP_SHADOWSTACK_OUTCOME_H

#include "ShadowStack/Plan.h"
#include "ShadowStack/Request.h"
#include "abi/Records.h"

namespace llvm {
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace backstop::shadowstack {

/// Returns the flags of the function's record.
uint8_t recordFlags(const Settings &Used, bool HasThreadCheck);

/// Why \p F must be left as it is, if it must.
std::optional<Outcome> reasonToSkip(const llvm::Function &F);

/// The outcome of carrying out \p P.
Outcome outcomeOf(const llvm::MachineFunction &MF, const Plan &P);

void emitRemark(llvm::MachineOptimizationRemarkEmitter &Emitter,
                const llvm::MachineFunction &MF, Outcome What);

/// Says that \p MF is checked, but not all of it as \p Option asks.
void emitRaceRemark(llvm::MachineOptimizationRemarkEmitter &Emitter,
                    const llvm::MachineFunction &MF, llvm::StringRef Option);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_OUTCOME_H
