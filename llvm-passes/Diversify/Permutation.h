//===- Permutation.h - Slice a function and shuffle the pieces ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A function is cut into pieces, and B pieces have B! orders. Cuts are made
// until that gives the entropy that is wanted, the cheapest first:
//
//   1. where control does not fall through, which adds no jump;
//   2. after calls and between blocks, by how often the jump will run;
//   3. as in 1, but in a hot loop.
//
// No jump is added to a hot loop. Phantom blocks make up for what is missing.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_PERMUTATION_H
#define BACKSTOP_DIVERSIFY_PERMUTATION_H

#include "Diversify/Random.h"
#include "X86/ISA.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class MachineBlockFrequencyInfo;
} // namespace llvm

namespace backstop::diversify {

struct Layout {
  /// The last block of the part that stays at the entry, and then of each
  /// piece.
  llvm::SmallVector<llvm::MachineBasicBlock *, 0> Ends;
  unsigned Pieces = 0;
  /// The number of phantoms still to be added: blocks of int3 that never run,
  /// and that only move the pieces.
  unsigned Phantoms = 0;

  /// The whole bits in the number of orders.
  unsigned entropy() const;
};

/// With \p JumpsAtEntry, the first block is among those that move.
Layout permuteBlocks(const x86::ISA &X86, llvm::MachineFunction &MF,
                     unsigned Entropy, bool JumpsAtEntry,
                     const llvm::MachineBlockFrequencyInfo &Frequencies);

/// The blocks that do not fall through.
llvm::SmallVector<llvm::MachineBasicBlock *, 0>
findEnds(llvm::MachineFunction &MF);

/// Returns a new block that nothing falls into, after one of \p Ends.
/// It would get unwind rules of its own if LLVM had yet to repair those.
llvm::MachineBasicBlock &
createBlockInGap(llvm::ArrayRef<llvm::MachineBasicBlock *> Ends, Random &RNG);

void addPhantoms(const x86::ISA &X86, llvm::MachineFunction &MF,
                 const Layout &Pieces);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_PERMUTATION_H
