//===- Outcome.h - What execute-only code did to a function ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives each outcome its number in the object and its remark.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_XOM_OUTCOME_H
#define BACKSTOP_XOM_OUTCOME_H

#include "XOM/Request.h"

namespace llvm {
class MachineOptimizationRemarkEmitter;
} // namespace llvm

namespace backstop::xom {

/// These values are stored in objects: add to them, never renumber. From 6 on
/// they agree with the shadow stack's.
enum class Outcome : uint8_t {
  Checked = 1,
  KeysAlone = 2,
  OptOutAttribute = 6,
  OptOutMacro = 7,
  OptOutIgnoreList = 8,
  Naked = 9,
};

Outcome outcomeOf(const llvm::Function &F, const Settings &Wanted);

/// The flags of a record: docs/architecture.md lists the bits.
uint8_t recordFlags(const Settings &Used, bool IsTwoSided);

void emitRemarks(llvm::MachineOptimizationRemarkEmitter &Emitter,
                 const llvm::MachineFunction &MF, Outcome What,
                 const ranges::Counts &Emitted);

} // namespace backstop::xom

#endif // BACKSTOP_XOM_OUTCOME_H
