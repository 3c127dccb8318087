//===- Placement.h - Where in its block a check goes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chooses each check's form and its scratch register. At the full level it also
// moves the check up, if there is a place where the flags are dead or a
// register is free.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_RANGECHECKS_PLACEMENT_H
#define BACKSTOP_RANGECHECKS_PLACEMENT_H

#include "RangeChecks/Check.h"
#include "RangeChecks/RangeChecks.h"
#include "X86/UnwindRules.h"

namespace backstop::ranges {

class Placer {
public:
  Placer(const x86::ISA &X86, const llvm::MachineFunction &MF,
         const Policy &Wanted);

  /// Completes \p All, the checks of \p MBB, and sorts them by position.
  void place(llvm::MachineBasicBlock &MBB, Checks &All) const;

private:
  /// The state just before an instruction.
  struct Slot {
    llvm::MachineBasicBlock::iterator Before;
    bool FlagsAreLive = false;
    bool FrameFollowsRSP = false;
    /// Bit N stands for Candidates[N].
    uint32_t Free = 0;
  };

  std::vector<Slot> findSlots(llvm::MachineBasicBlock &MBB) const;
  bool baseSuffices(const Check &C) const;
  Check fit(Check C, const Slot &At) const;
  unsigned costOf(const Check &C) const;
  size_t schedule(Check &C, llvm::ArrayRef<Slot> Slots) const;

  const x86::ISA &X86;
  const Policy &Wanted;
  x86::FrameBase Frame;
  /// The registers that the function may overwrite, in order of preference.
  llvm::SmallVector<llvm::MCRegister, 16> Candidates;
};

} // namespace backstop::ranges

#endif // BACKSTOP_RANGECHECKS_PLACEMENT_H
