//===- Plan.h - Where the trusted return address lives --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each block needs a trusted copy of the return address in one of three
// places, from cheapest to dearest: the stack itself, while nothing can have
// written it; a register, while no unknown code runs; and the shadow slot. A
// plan assigns the places and lists the transfers between them. It changes no
// code.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SHADOWSTACK_PLAN_H
#define BACKSTOP_SHADOWSTACK_PLAN_H

#include "ShadowStack/Hazards.h"
#include "ShadowStack/Request.h"

namespace llvm {
class MachineBlockFrequencyInfo;
} // namespace llvm

namespace backstop::shadowstack {

enum class Place : uint8_t { Stack, Register, Shadow };

/// Moves the trusted copy on the way into a block.
struct Transfer {
  Place From;
  Place To;
  llvm::MachineBasicBlock *Target;
  /// The predecessors that it applies to. Empty stands for all of them.
  llvm::SmallVector<llvm::MachineBasicBlock *, 2> Sources;
  x86::Address ReturnSlot;
};

struct Plan {
  /// By block number. Blocks that never return count as Place::Stack.
  std::vector<Place> Places;
  /// The transfer from the stack to the entry block's place is not listed.
  std::vector<Transfer> Transfers;
  /// The register of Place::Register.
  llvm::MCRegister CopyReg;
  /// An estimate of how often a call of the function saves to the shadow.
  double SavesPerCall = 1;

  Place of(const llvm::MachineBasicBlock &MBB) const {
    return Places[MBB.getNumber()];
  }
  bool uses(Place P) const { return llvm::is_contained(Places, P); }
};

/// Saves to the shadow on entry and checks every exit. This always works.
Plan planEverywhere(const llvm::MachineFunction &MF);

/// The cheapest plan that covers \p Found. Frequencies are asked for only when
/// there is a choice.
Plan planCheapest(
    const x86::ISA &X86, llvm::MachineFunction &MF,
    const x86::FrameOffsets &Frame, const Hazards &Found,
    const Settings &Wanted,
    llvm::function_ref<const llvm::MachineBlockFrequencyInfo &()> Frequencies);

} // namespace backstop::shadowstack

#endif // BACKSTOP_SHADOWSTACK_PLAN_H
