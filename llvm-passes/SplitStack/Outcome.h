//===- Outcome.h - What the split stack did to a function -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_OUTCOME_H
#define BACKSTOP_SPLITSTACK_OUTCOME_H

#include "RangeChecks/RangeChecks.h"
#include "SplitStack/Request.h"
#include "abi/Records.h"

namespace llvm {
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace backstop::splitstack {

/// Whether a call or a function leaves r11 and r14 to the split stack, and its
/// arguments to the caller.
bool isOrdinaryConvention(llvm::CallingConv::ID CC, llvm::AttributeList Attrs);

/// Why \p F is to stay as it is, if it is.
std::optional<Outcome> findReasonToSkip(const llvm::Function &F);

// The outcome is settled before instruction selection.
void setOutcome(llvm::Function &F, Outcome What);
std::optional<Outcome> outcomeOf(const llvm::Function &F);
bool isProtected(const llvm::Function &F);

struct Emitted {
  unsigned Toggles = 0;
  bool IsAnchored = false;
  ranges::Counts Isolation;
};

uint8_t recordFlags(const Settings &Used, const Emitted &What);

void emitRemarks(llvm::MachineOptimizationRemarkEmitter &Emitter,
                 const llvm::MachineFunction &MF, Outcome Result,
                 const Emitted &What);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_OUTCOME_H
