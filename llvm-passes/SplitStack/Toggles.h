//===- Toggles.h - Where rsp changes stacks -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A toggle is `xchg %r14, %rsp`. As in the paper, each block's first and last
// need are found, toggles go between differing needs within a block, and the
// rest go at its ends or on its edges. A minimum cut, weighed by frequency,
// chooses among those last places.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_TOGGLES_H
#define BACKSTOP_SPLITSTACK_TOGGLES_H

#include "SplitStack/Anchor.h"
#include "SplitStack/Request.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class MachineBlockFrequencyInfo;
} // namespace llvm

namespace backstop::splitstack {

struct Toggles {
  /// The blocks that start with rsp on the data stack.
  llvm::SmallPtrSet<const llvm::MachineBasicBlock *, 16> OnData;
  unsigned Count = 0;
};

/// Whether \p MI yields no instruction.
bool isWeightless(const llvm::MachineInstr &MI);

/// Whether \p MI works only with rsp on the data stack.
bool needsDataStack(const x86::ISA &X86, const llvm::MachineInstr &MI);

/// Inserts the toggles that cost least, into a function whose calls have been
/// routed. If it has an anchor, there is then room for code before each exit.
Toggles placeToggles(
    const x86::ISA &X86, llvm::MachineFunction &MF, Flavour Wanted, Anchor Kind,
    llvm::function_ref<const llvm::MachineBlockFrequencyInfo &()> Frequencies);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_TOGGLES_H
