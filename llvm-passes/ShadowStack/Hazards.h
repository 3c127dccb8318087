//===- Hazards.h - What endangers a return address ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Classifies each block of a function by the worst thing that it can do to a
// return address, itself or through its callees. Only the running thread is
// considered: docs/internals/shadowstack.md gives the argument and its limits.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_HAZARDS_H
#define BACKSTOP_SHADOWSTACK_HAZARDS_H

#include "ShadowStack/Request.h"
#include "X86/FrameOffsets.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

namespace backstop::shadowstack {

enum class Hazard : uint8_t {
  /// Cannot write any return address.
  None,
  /// May write anywhere, but leaves the registers that it does not name alone.
  Store,
  /// Runs unknown code, which may also spill any register.
  Opaque,
};

struct Effects {
  Hazard Worst = Hazard::None;
  x86::RegSet Touched = 0;

  void add(const Effects &Other) {
    Worst = std::max(Worst, Other.Worst);
    Touched |= Other.Touched;
  }
};

/// The effects of the functions that are already compiled and that nothing can
/// replace, on the paths by which they return.
using Summaries = llvm::DenseMap<const llvm::Function *, Effects>;

/// The function that \p MI calls or tail-calls directly, if any.
const llvm::Function *directCallee(const llvm::MachineInstr &MI);

/// The returns and tail calls in \p MBB. A conditional tail call need not be
/// the last instruction, and XRay's is not even a terminator.
template <typename Block> auto exitsOf(Block &MBB) {
  return llvm::make_filter_range(
      MBB, [](const llvm::MachineInstr &MI) { return MI.isReturn(); });
}

inline bool hasExit(const llvm::MachineBasicBlock &MBB) {
  return !exitsOf(MBB).empty();
}

/// A set of blocks, by number.
using BlockSet = llvm::BitVector;
enum class Direction { Forward, Backward };

/// The blocks that \p Seeds lead to without leaving \p Within, seeds included.
BlockSet reach(const llvm::MachineFunction &MF, BlockSet Seeds, Direction Way,
               const BlockSet &Within);

class Hazards {
public:
  Hazards(const x86::ISA &X86, llvm::MachineFunction &MF,
          const x86::FrameOffsets &Frame, const Summaries &Callees,
          const Settings &Wanted);

  /// What happens in \p MBB before control leaves the function.
  const Effects &of(const llvm::MachineBasicBlock &MBB) const {
    return Blocks[MBB.getNumber()];
  }

  /// What a caller sees, which includes the targets of tail calls.
  const Effects &seenByCaller() const { return Whole; }

  /// The blocks with a return or a tail call.
  const BlockSet &exits() const { return Exits; }
  /// The blocks that lead to an exit. No others matter.
  const BlockSet &returning() const { return Returning; }

private:
  std::vector<Effects> Blocks;
  Effects Whole;
  BlockSet Exits;
  BlockSet Returning;
};

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_HAZARDS_H
