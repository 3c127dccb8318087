//===- LimitRegister.h - Compare with a register --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A check compares with a *limit*: the region's bound, or its size. A
// comparison that takes it from memory is longer, and AMD's processors do not
// fuse it with its branch. So the limit is kept in r11 wherever the function
// leaves that free and the checks repay the load.
//
// A callee could save a register where the program can overwrite it. So the
// limit is loaded again after each call, and in each landing pad.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_LIMITREGISTER_H
#define BACKSTOP_RANGECHECKS_LIMITREGISTER_H

#include "RangeChecks/Selection.h"

namespace backstop::ranges {

/// Adds the loads, and tells each check whether it has the register. The checks
/// must have been placed.
void holdLimitInRegister(const x86::ISA &X86, llvm::MachineFunction &MF,
                         const Region &Guarded,
                         const llvm::MachineBlockFrequencyInfo &Frequencies,
                         Selection &Chosen);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_LIMITREGISTER_H
