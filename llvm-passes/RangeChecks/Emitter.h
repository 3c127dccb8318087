//===- Emitter.h - Turn checks into instructions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each check ends its block in a branch that is never taken. That leads to a
// stub at the end of the function, which calls the region's slow path and comes
// back.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_EMITTER_H
#define BACKSTOP_RANGECHECKS_EMITTER_H

#include "RangeChecks/Check.h"
#include "RangeChecks/RangeChecks.h"

namespace backstop::ranges {

/// \p All are the placed checks of \p MBB, in order.
void emitChecks(const x86::ISA &X86, const Region &Guarded,
                llvm::MachineBasicBlock &MBB, llvm::ArrayRef<Check> All);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_EMITTER_H
