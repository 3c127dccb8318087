//===- Toggles.h - Where rsp changes stacks -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A toggle is `xchg %r14, %rsp`, which takes rsp from one stack to the other.
// Some instructions need rsp on the return stack, and some on the data stack.
// Within a block, a toggle goes between two instructions whose needs differ.
// The other toggles go at the ends of blocks or on edges, where a minimum cut,
// weighted by frequency, puts them.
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

/// Whether \p MI is a meta instruction or empty inline assembly.
bool emitsNoCode(const llvm::MachineInstr &MI);

/// Whether \p MI works only with rsp on the data stack.
bool needsDataStack(const x86::ISA &X86, const llvm::MachineInstr &MI);

/// Inserts the toggles that cost least, into a function whose calls have been
/// routed. If it has an anchor, there is then room for code before each exit.
Toggles placeToggles(
    const x86::ISA &X86, llvm::MachineFunction &MF, Flavour Wanted, Anchor Kind,
    llvm::function_ref<const llvm::MachineBlockFrequencyInfo &()> Frequencies);

} // namespace backstop::splitstack

#endif // BACKSTOP_SPLITSTACK_TOGGLES_H
