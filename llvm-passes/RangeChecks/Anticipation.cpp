//===- Anticipation.cpp - The accesses that are certain to come -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/Anticipation.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;

/// Keeps the passes' time linear.
static constexpr size_t MaxAnticipated = 24;

bool ranges::holdsChecksBack(const x86::ISA &X86, const MachineInstr &MI) {
  return forgetsEverything(X86, MI) || x86::isAssemblyWithCode(MI) ||
         MI.isLabel() ||
         (MI.hasUnmodeledSideEffects() && !MI.isInlineAsm() &&
          !MI.isMetaInstruction());
}

static Checks commonToSuccessors(const MachineBasicBlock &MBB,
                                 ArrayRef<Checks> AtStart) {
  if (MBB.succ_empty())
    return {};
  Checks Common = AtStart[(*MBB.succ_begin())->getNumber()];
  for (const MachineBasicBlock *Next : drop_begin(MBB.successors()))
    erase_if(Common, [&](const Check &Ours) {
      return none_of(AtStart[Next->getNumber()], [&](const Check &Theirs) {
        return Ours.Where.hasSameTerms(Theirs.Where) &&
               Ours.Where.Offset == Theirs.Where.Offset;
      });
    });
  return Common;
}

/// \p Pending has the latest access first.
static void stepBackward(const x86::ISA &X86, const MachineInstr &MI,
                         const UseMap &AllUses, Checks &Pending) {
  if (holdsChecksBack(X86, MI))
    Pending.clear();
  erase_if(Pending, [&](Check &C) {
    std::optional<x86::Address> Before = addressBefore(X86, MI, C.Where);
    if (Before)
      C.Where = *Before;
    return !Before;
  });

  auto Found = AllUses.find(&MI);
  if (Found == AllUses.end())
    return;
  // The earlier access will as a rule cover the later one.
  auto Supersede = [&](const x86::Address &A) {
    erase_if(Pending, [&](const Check &C) { return C.Where.hasSameTerms(A); });
  };
  for_each(Found->second.FaultingStores, Supersede);
  for (const x86::Access &A : Found->second.Guarded) {
    if (A.Vector.Count || A.Where.uses(X86.RSP) || A.Where.uses(X86.RIP))
      continue;
    Supersede(A.Where);
    if (Pending.size() == MaxAnticipated)
      Pending.erase(Pending.begin());
    Pending.push_back({A.Where, {}, MI.getDebugLoc()});
  }
}

std::vector<Checks> ranges::anticipate(const x86::ISA &X86,
                                       ArrayRef<MachineBasicBlock *> Order,
                                       const UseMap &AllUses) {
  std::vector<Checks> AtStart(Order.front()->getParent()->getNumBlockIDs());
  for (const MachineBasicBlock *MBB : reverse(Order)) {
    Checks Pending = commonToSuccessors(*MBB, AtStart);
    for (const MachineInstr &MI : reverse(*MBB))
      if (!MI.isDebugInstr())
        stepBackward(X86, MI, AllUses, Pending);
    AtStart[MBB->getNumber()] = std::move(Pending);
  }
  for (Checks &Each : AtStart)
    std::reverse(Each.begin(), Each.end());
  return AtStart;
}
