//===- Outcome.h - What the shadow stack did to a function ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives each outcome its number in the object and its remark.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_OUTCOME_H
#define BACKSTOP_SHADOWSTACK_OUTCOME_H

#include "ShadowStack/Plan.h"
#include "ShadowStack/Request.h"

namespace llvm {
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace backstop::shadowstack {

/// These values are stored in objects: add to them, never renumber.
enum class Outcome : uint8_t {
  Shadow = 1,
  Register = 2,
  ShrinkWrapped = 3,
  CannotWrite = 4,
  NeverReturns = 5,
  OptOutAttribute = 6,
  OptOutMacro = 7,
  OptOutIgnoreList = 8,
  Naked = 9,
  Interrupt = 10,
  EHReturn = 11,
};

/// The flags of a record: docs/architecture.md lists the bits.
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
