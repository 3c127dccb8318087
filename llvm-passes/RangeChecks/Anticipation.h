//===- Anticipation.h - The accesses that are certain to come -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A backward analysis. It follows no edge back into a loop, and stops at
// whatever might not return, so an address that it lists is accessed on every
// path.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_ANTICIPATION_H
#define BACKSTOP_RANGECHECKS_ANTICIPATION_H

#include "RangeChecks/Selection.h"

namespace backstop::ranges {

/// By block number, the checks that could be made at the start of the block in
/// place of later ones. \p Order is a reverse post-order.
std::vector<Checks> anticipate(const x86::ISA &X86,
                               llvm::ArrayRef<llvm::MachineBasicBlock *> Order,
                               const UseMap &AllUses);

/// Whether a check may not move up across \p MI.
bool holdsChecksBack(const x86::ISA &X86, const llvm::MachineInstr &MI);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_ANTICIPATION_H
