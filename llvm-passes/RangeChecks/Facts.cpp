//===- Facts.cpp - What is known of the registers -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/Facts.h"
#include "RangeChecks/RangeChecks.h"
#include "Support/Environment.h"
#include "X86/Assembly.h"
#include "X86/Builder.h"
#include "X86/Marks.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBundle.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;
using x86::Address;
using x86::Interval;

static constexpr Interval WithinReach = {-Reach, Reach};
/// Keeps the passes' time linear.
static constexpr size_t MaxFacts = 48;

/// A kernel has assembly for each atomic or per-processor access, so there it
/// pays to believe the list of operands.
static bool isOpaqueAssembly(const MachineInstr &MI) {
  return x86::isAssemblyWithCode(MI) &&
         (!isInKernel(MI.getMF()->getFunction()) ||
          x86::assemblySavesRegisters(MI.getOperand(0).getSymbolName()));
}

bool ranges::forgetsEverything(const x86::ISA &X86, const MachineInstr &MI) {
  // The look-up of a thread-local variable becomes a call only when it is
  // printed.
  return (MI.isCall() && !x86::isInertCall(MI)) || isOpaqueAssembly(MI) ||
         (x86::ISA::isPseudo(MI) &&
          X86.isIn(x86::Family::ThreadLocalLookup, MI));
}

/// Whether the linker will put the variable that \p Symbol names among the
/// ordinary data. A declaration may be an assembly file's label in the code,
/// and a weak definition may give way to one.
static bool isOrdinaryData(const MachineOperand &Symbol) {
  if (!Symbol.isGlobal())
    return Symbol.isCPI() || Symbol.isJTI();
  const auto *Variable = dyn_cast<GlobalVariable>(Symbol.getGlobal());
  return Variable && !Variable->isDeclarationForLinker() &&
         !Variable->isInterposable() && !Variable->hasSection() &&
         !Variable->hasImplicitSection() && !Variable->isThreadLocal() &&
         !Symbol.getParent()->getMF()->getTarget().isLargeGlobalValue(Variable);
}

static bool namesCode(const MachineOperand &Symbol) {
  return Symbol.isBlockAddress() ||
         (Symbol.isGlobal() &&
          Symbol.getGlobal()->getValueType()->isFunctionTy());
}

Facts::Range Facts::lookUp(const Address &Sum, Origin From) const {
  Range Best;
  for (const Fact &F : Known)
    if ((F.From == From || (F.From == Origin::Data && From == Origin::Safe)) &&
        F.Sum.hasSameTerms(Sum) &&
        (!Best || F.Distance.width() < Best->width()))
      Best = F.Distance;
  return Best;
}

Facts::Range Facts::valueOf(MCRegister Reg) const {
  return Reg && Reg != M->X86.RIP ? lookUp({Reg}, Origin::Zero) : Interval();
}

Facts::Range Facts::distanceOf(MCRegister Reg, Origin From) const {
  if (Reg == M->X86.RSP && From == Origin::Safe)
    return Interval();
  return Reg ? lookUp({Reg}, From) : std::nullopt;
}

Facts::Range Facts::distanceOf(const MachineOperand &Symbol,
                               Origin From) const {
  if (From == Origin::Zero || Symbol.getTargetFlags() ||
      !isOrdinaryData(Symbol))
    return std::nullopt;
  return Interval();
}

Facts::Range Facts::fixedDistance(const Address &A) const {
  if (A.Index ||
      (A.Segment && A.Segment != (M->IsGSBaseFixed ? M->X86.GS : M->X86.FS)))
    return std::nullopt;
  Range Base = Interval();
  if (A.Base && A.Base != M->X86.RIP)
    Base = A.Symbol ? std::nullopt : lookUp({A.Base}, Origin::Fixed);
  // A read through a function's own name is a mistake that is worth a report.
  if (!Base ||
      (A.Symbol && !A.Symbol->getTargetFlags() && namesCode(*A.Symbol)))
    return std::nullopt;
  return *Base + A.Offset;
}

/// Takes each term in turn for the one that leads to the origin.
Facts::Range Facts::distance(const Address &A, Origin From) const {
  if (From == Origin::Fixed)
    return fixedDistance(A);
  Range Best = lookUp(A, From);
  auto Consider = [&](Range Term, Range Rest) {
    if (Term && Rest && (!Best || (*Term + *Rest).width() < Best->width()))
      Best = *Term + *Rest;
  };
  if (!A.Segment) {
    Range Base = valueOf(A.Base);
    Range Index = valueOf(A.Index);
    if (Index)
      Index = *Index * A.Scale;
    if (A.Symbol) {
      if (Base && Index)
        Consider(distanceOf(*A.Symbol, From), *Base + *Index);
    } else if (A.Base != M->X86.RIP) {
      Consider(distanceOf(A.Base, From), Index);
      if (A.Scale == 1 || From == Origin::Zero)
        Consider(From == Origin::Zero ? Index : distanceOf(A.Index, From),
                 Base);
    }
  }
  return Best ? Range(*Best + A.Offset) : std::nullopt;
}

bool Facts::isNearSafe(const Address &A) const {
  Range FromSafe = distance(A, Origin::Safe);
  if (FromSafe && WithinReach.contains(*FromSafe))
    return true;
  Range FromData = distance(A, Origin::Data);
  return FromData && Interval{-Reach, M->RoomAboveData}.contains(*FromData);
}

bool Facts::covers(const Address &A) const {
  return fixedDistance(A) || isNearSafe(A);
}

void Facts::add(Fact New) {
  bool IsUseful = New.Distance.isWithinLimit() &&
                  (New.From != Origin::Safe ||
                   New.Distance.width() <= WithinReach.width()) &&
                  (New.From != Origin::Fixed || New.Distance.width() == 0);
  if (!IsUseful)
    return;
  erase_if(Known, [&](const Fact &Old) {
    return Old.From == New.From && Old.Sum.hasSameTerms(New.Sum);
  });
  if (Known.size() == MaxFacts)
    Known.erase(Known.begin());
  New.Sum.Offset = 0;
  Known.push_back(New);
}

void Facts::noteSafe(const Address &A) {
  if (A.Base == M->X86.RIP || (!A.Base && !A.Index) ||
      (A.Base == M->X86.RSP && !A.Index))
    return;
  Interval Here = {-A.Offset, -A.Offset};
  add({A, Origin::Safe, Here});
  if (!A.Base || !A.Index || A.Symbol || A.Segment)
    return;
  // A small term hardly moves the other one.
  auto NoteAlone = [&](MCRegister Reg, Range Other) {
    if (!Other || Reg == M->X86.RSP)
      return;
    Range Old = distanceOf(Reg, Origin::Safe);
    if (!Old || Other->width() < Old->width())
      add({{Reg}, Origin::Safe, Here + -*Other});
  };
  if (Range Index = valueOf(A.Index))
    NoteAlone(A.Base, *Index * A.Scale);
  if (A.Scale == 1)
    NoteAlone(A.Index, valueOf(A.Base));
}

void Facts::noteAccessed(const Address &A) {
  // The address is not in the core, and in a gap it would have faulted.
  if (isNearSafe(A))
    noteSafe(A);
}

void Facts::deriveFromSum(MCRegister Result, const Address &Sum,
                          FactList &Out) const {
  for (Origin From : {Origin::Zero, Origin::Safe, Origin::Data, Origin::Fixed})
    if (Range Distance = distance(Sum, From))
      Out.push_back({{Result}, From, *Distance});

  // The result can stand in for its source in other sums.
  Range Step = valueOf(Sum.Index);
  if (!Step || !Sum.Base || Sum.Symbol)
    return;
  Interval Change = *Step * Sum.Scale + Sum.Offset;
  for (const Fact &F : Known)
    if (!F.Sum.isBasePlusOffset() && F.Sum.uses(Sum.Base) &&
        (Result == Sum.Base || !F.Sum.uses(Result)))
      Out.push_back({F.Sum.replacing(Sum.Base, Result), F.From,
                     F.Distance + Change * F.Sum.weightOf(Sum.Base)});
}

/// Adds the facts about \p MI's result to \p Out.
void Facts::derive(const MachineInstr &MI, FactList &Out) const {
  const x86::ISA &X86 = M->X86;
  if (MI.getNumExplicitDefs() != 1 || !MI.getOperand(0).isReg())
    return;
  MCRegister Result = X86.wholeOf(MI.getOperand(0).getReg());
  if (!Result || Result == X86.RSP)
    return;
  if (std::optional<Address> Sum = x86::sumOf(X86, MI)) {
    deriveFromSum(Result, *Sum, Out);
    return;
  }
  if (Range Value = x86::rangeOfResult(
          X86, MI, [&](MCRegister Reg) { return valueOf(Reg); }))
    Out.push_back({{Result}, Origin::Zero, *Value});

  // The global offset table is read-only.
  if (MI.getOpcode() != X86.MOV64rm)
    return;
  Address Entry = Address::of(MI, 1);
  if (Entry.Base != X86.RIP || !Entry.Symbol || !Entry.Symbol->isGlobal() ||
      namesCode(*Entry.Symbol) ||
      !is_contained({X86.GotPCRel, X86.GotTpOff},
                    Entry.Symbol->getTargetFlags()))
    return;
  Out.push_back({{Result}, Origin::Fixed, {}});
  // Another module's variable may take its place, and lie below the core.
  if (isOrdinaryData(*Entry.Symbol))
    Out.push_back({{Result}, Origin::Safe, {}});
}

void Facts::step(const MachineInstr &MI) {
  if (MI.isDebugInstr())
    return;
  if (forgetsEverything(M->X86, MI)) {
    Known.clear();
    return;
  }
  // KILL renames a register without changing it.
  if (MI.isKill())
    return;
  // A segment's base is no operand of the instruction that sets it.
  if (MI.hasUnmodeledSideEffects())
    erase_if(Known, [](const Fact &F) { return F.Sum.Segment.isValid(); });
  FactList New;
  derive(MI, New);
  for (const MachineOperand &MO : const_mi_bundle_ops(MI)) {
    if (MO.isRegMask())
      Known.clear();
    if (!MO.isReg() || !MO.isDef())
      continue;
    if (MCRegister Changed = M->X86.wholeOf(MO.getReg()))
      erase_if(Known, [&](const Fact &F) { return F.Sum.uses(Changed); });
  }
  for (const Fact &F : New)
    add(F);
}

bool Facts::meet(const Facts &Other, bool Widen) {
  assert(M == Other.M &&
         "facts can be merged only if they concern the same region");
  Facts Both(*M);
  bool Changed = false;
  for (Fact F : Known) {
    Range Theirs = Other.distance(F.Sum, F.From);
    if (Theirs && F.Distance.contains(*Theirs)) {
      Both.Known.push_back(F);
      continue;
    }
    Changed = true;
    if (!Theirs)
      continue;
    F.Distance = F.Distance.hull(*Theirs);
    if (Widen && F.From == Origin::Zero && x86::Unsigned32.contains(F.Distance))
      Both.add({F.Sum, F.From, x86::Unsigned32});
    else if (!Widen)
      Both.add(F);
  }
  // A loop's first iteration often knows a sum only by its terms. Such a fact
  // follows from the old ones, so it matters only if they have changed.
  if (!Widen && Changed)
    for (const Fact &F : Other.Known)
      if (!Both.lookUp(F.Sum, F.From))
        if (Range Ours = distance(F.Sum, F.From))
          Both.add({F.Sum, F.From, F.Distance.hull(*Ours)});
  Known = std::move(Both.Known);
  return Changed;
}
