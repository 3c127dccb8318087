//===- Selection.h - Which accesses need a check --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Propagates Facts over the control-flow graph, and leaves out the check of
// each access that they cover. Where only the colder edges into a block lack a
// fact, as on entry to a loop or after a rare call, the check moves to those
// edges.
//
// A check moves only to where its access is certain to follow, so it never
// fails for an address that the program would not have used.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_SELECTION_H
#define BACKSTOP_RANGECHECKS_SELECTION_H

#include "RangeChecks/Check.h"
#include "RangeChecks/Facts.h"
#include "RangeChecks/RangeChecks.h"
#include "llvm/ADT/MapVector.h"

namespace backstop::ranges {

/// The accesses of one instruction.
struct Uses {
  x86::Accesses Guarded;
  /// The stores that would fault in the region. Once one has run, its address
  /// is as good as checked.
  llvm::SmallVector<x86::Address, 1> FaultingStores;
};
using UseMap = llvm::DenseMap<const llvm::MachineInstr *, Uses>;

struct EdgeChecks {
  llvm::MachineBasicBlock *From;
  llvm::MachineBasicBlock *To;
  ranges::Checks Checks;
};

struct Selection {
  /// The checks of each block, in the order of their instructions.
  llvm::MapVector<llvm::MachineBasicBlock *, Checks> InBlocks;
  llvm::SmallVector<EdgeChecks, 0> OnEdges;
};

/// Whether \p MBB can be entered other than from the end of a predecessor.
bool startsAfresh(const llvm::MachineBasicBlock &MBB);

/// Whether checks on an edge from \p From cannot go at its end.
bool needsOwnBlock(const llvm::MachineBasicBlock &From);

/// Without \p Frequencies, no check stands in for another.
Selection selectChecks(const Machine &M, llvm::MachineFunction &MF,
                       const UseMap &AllUses,
                       const llvm::MachineBlockFrequencyInfo *Frequencies);

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_SELECTION_H
