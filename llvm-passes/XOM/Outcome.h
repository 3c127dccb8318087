//===- Outcome.h - What execute-only code did to a function ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chooses each function's outcome, and gives it a record and a remark.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_OUTCOME_H
#define BACKSTOP_XOM_OUTCOME_H

#include "XOM/Request.h"
#include "abi/Records.h"

namespace llvm {
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace backstop::xom {

Outcome outcomeOf(const llvm::Function &F, const Settings &Wanted);

/// Returns the flags of the function's record.
uint8_t recordFlags(const Settings &Used, bool IsTwoSided);

void emitRemarks(llvm::MachineOptimizationRemarkEmitter &Emitter,
                 const llvm::MachineFunction &MF, Outcome What,
                 const ranges::Counts &Emitted);

} // namespace backstop::xom

#endif // BACKSTOP_XOM_OUTCOME_H
