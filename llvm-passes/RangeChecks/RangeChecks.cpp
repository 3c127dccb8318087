//===- RangeChecks.cpp - Keep accesses out of a region --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/RangeChecks.h"
#include "RangeChecks/Emitter.h"
#include "RangeChecks/LimitRegister.h"
#include "RangeChecks/Placement.h"
#include "RangeChecks/Selection.h"
#include "X86/Blocks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBundle.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;

static Error unclassified(const MachineInstr &MI) {
  return createStringError(
      "no range check fits the memory accesses of the instruction " +
      MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode()));
}

/// Sorts the accesses of \p MI, or of the bundle that it heads, into \p Out.
static Error survey(const x86::ISA &X86, const Policy &Wanted,
                    const MachineInstr &MI, Uses &Out) {
  const Region &R = Wanted.Guarded;
  for (const MachineInstr &Part :
       make_range(MI.getIterator(), getBundleEnd(MI.getIterator()))) {
    if (Part.isBundle() || Part.isMetaInstruction())
      continue;
    std::optional<x86::Accesses> Found = x86::findAccesses(X86, Part);
    if (!Found)
      return unclassified(Part);
    if (Found->empty() || (Wanted.IsExempt && Wanted.IsExempt(Part)))
      continue;
    // Assembly can store to an operand that it declares as an input.
    bool IsOpaque = x86::isAssemblyWithCode(Part);
    for (const x86::Access &A : *Found) {
      if ((A.Reads && R.GuardsReads) ||
          ((A.Writes || IsOpaque) && R.GuardsWrites)) {
        if (A.Where.Segment == X86.GS && R.AddGSBase.empty() && !R.GSLimit)
          return createStringError("the base of %gs is not to be had");
        Out.Guarded.push_back(A);
      } else if (R.IsReadOnly && A.Writes && A.IsCertain && !A.Vector.Count) {
        Out.FaultingStores.push_back(A.Where);
      }
    }
  }
  return Error::success();
}

/// Gives the checks of each edge a place: the end of its source if that leads
/// nowhere else, or a new block.
static void placeOnEdges(const x86::ISA &X86, Selection &Chosen) {
  for (EdgeChecks &Edge : Chosen.OnEdges) {
    MachineBasicBlock &MBB = needsOwnBlock(*Edge.From)
                                 ? x86::splitEdges(X86, Edge.From, *Edge.To)
                                 : *Edge.From;
    for (Check &C : Edge.Checks) {
      C.Before = MBB.getFirstTerminator();
      Chosen.InBlocks[&MBB].push_back(C);
    }
  }
}

/// Whether \p MI gives rsp a value that input can steer.
static bool loadsStackPointer(const x86::ISA &X86, const MachineInstr &MI) {
  if (MI.isCall() || MI.getFlag(MachineInstr::FrameSetup) ||
      MI.getOpcode() == X86.AND64ri32 ||
      none_of(MI.defs(), [&](const MachineOperand &MO) {
        return MO.isReg() && MO.getReg() == X86.RSP;
      }))
    return false;
  std::optional<x86::Address> Sum = x86::sumOf(X86, MI);
  return !Sum || Sum->Base != X86.RSP || !Sum->isBasePlusOffset();
}

/// Pushes and spills have no checks, so the stack must stay out of the core.
static void checkStackPointer(const x86::ISA &X86, MachineFunction &MF,
                              Selection &Chosen) {
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (loadsStackPointer(X86, MI))
        Chosen.InBlocks[&MBB].push_back(
            {{X86.RSP},
             {},
             MI.getDebugLoc(),
             {},
             next_nodbg(MachineBasicBlock::iterator(MI), MBB.end())});
}

static int64_t roomAboveData(const Region &R) {
  if (R.isOnTop())
    return Reach;
  if (!R.IsMovable)
    return x86::Interval::Limit;
  // An executable's heap has far more room than this to grow into.
  return R.isTwoSided() ? Reach : int64_t(1) << 36;
}

Expected<Counts> ranges::insertChecks(const x86::ISA &X86, MachineFunction &MF,
                                      const Policy &Wanted) {
  assert(MF.getFunction().hasFnAttribute(Attribute::NoRedZone) &&
         "checks push and call, which would overwrite data in the red zone");
  assert((Wanted.Guarded.GuardsReads || Wanted.Guarded.GuardsWrites) &&
         "a region must be guarded against some kind of access");
  assert(Wanted.Guarded.isTwoSided() == bool(Wanted.Guarded.Size) &&
         "a two-sided check needs both the region's start and its size");
  Counts Result;
  UseMap AllUses;
  for (const MachineBasicBlock &MBB : MF) {
    for (const MachineInstr &MI : MBB) {
      Uses Found;
      if (Error E = survey(X86, Wanted, MI, Found))
        return E;
      // Code cannot go between two branches.
      if (!Found.Guarded.empty() && MI.isTerminator() &&
          &MI != &*MBB.getFirstTerminator())
        return unclassified(MI);
      Result.Accesses += Found.Guarded.size();
      if (!Found.Guarded.empty() || !Found.FaultingStores.empty())
        AllUses[&MI] = std::move(Found);
    }
  }

  const MachineBlockFrequencyInfo *Frequencies =
      Wanted.Effort == Level::Full ? &Wanted.Frequencies() : nullptr;
  Selection Chosen = selectChecks(
      {X86, roomAboveData(Wanted.Guarded), Wanted.Guarded.GSLimit != nullptr},
      MF, AllUses, Frequencies);
  placeOnEdges(X86, Chosen);
  if (Wanted.Guarded.GuardsWrites)
    checkStackPointer(X86, MF, Chosen);
  Placer Places(X86, MF, Wanted);
  for (auto &[MBB, Checks] : Chosen.InBlocks)
    Places.place(*MBB, Checks);
  // A region on top has an immediate for its limit.
  if (Frequencies && !Wanted.Guarded.isOnTop())
    holdLimitInRegister(X86, MF, Wanted.Guarded, *Frequencies, Chosen);
  for (auto &[MBB, Checks] : Chosen.InBlocks) {
    emitChecks(X86, Wanted.Guarded, *MBB, Checks);
    for (const Check &C : Checks) {
      ++Result.Checks;
      Result.Computed += !C.ComparesBase;
      Result.FlagSaves += C.SavesFlags;
    }
  }
  return Result;
}
