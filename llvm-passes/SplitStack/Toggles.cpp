//===- Toggles.cpp - Where rsp changes stacks -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/Toggles.h"
#include "SplitStack/Calls.h"
#include "Support/MinCut.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::splitstack;

namespace {
/// The stack that rsp has to be on.
enum class Stack : uint8_t { Either, Return, Data };

struct Need {
  MachineInstr *MI;
  Stack On;
};
using Needs = SmallVector<Need, 4>;
} // namespace

bool splitstack::emitsNoCode(const MachineInstr &MI) {
  return MI.isMetaInstruction() ||
         (MI.isInlineAsm() && !x86::isAssemblyWithCode(MI));
}

/// Whether \p MI could name r14 wherever it names rsp.
static bool canUseR14(const x86::ISA &X86, const MachineInstr &MI) {
  if (is_contained({X86.PUSH64r, X86.POP64r, X86.PUSH64i8, X86.PUSH64i32},
                   MI.getOpcode()))
    return !MI.getOperand(0).isReg() || MI.getOperand(0).getReg() != X86.RSP;
  const TargetSubtargetInfo &STI = MI.getMF()->getSubtarget();
  const TargetRegisterInfo &TRI = *STI.getRegisterInfo();
  return all_of(MI.operands(), [&](const MachineOperand &MO) {
    if (!MO.isReg())
      return true;
    // An instruction on %ah and its kin has no prefix to name r14 with. Its
    // opcode need not show that, since LLVM propagates copies into any.
    if (X86.wholeOf(MO.getReg()) != X86.RSP)
      return MO.isImplicit() || !X86.isHighByte(MO.getReg());
    if (MO.isImplicit())
      return false;
    const TargetRegisterClass *Class =
        STI.getInstrInfo()->getRegClass(MI.getDesc(), MO.getOperandNo());
    return Class && Class->contains(X86.samePartOf(X86.R14, MO.getReg(), TRI));
  });
}

/// MachineBasicBlock::mayHaveInlineAsmBr() would not do: it also holds of an
/// ordinary block that leads to one of the labels.
static bool isAsmGoto(const MachineInstr &MI) {
  return MI.getOpcode() == TargetOpcode::INLINEASM_BR;
}

static Stack needOf(const x86::ISA &X86, const MachineInstr &MI,
                    Flavour Wanted) {
  if (isAsmGoto(MI))
    return Stack::Data;
  if (emitsNoCode(MI) || MI.getOpcode() == X86.ENDBR64)
    return Stack::Either;
  if (MI.isReturn() || isSplitCall(X86, MI))
    return Stack::Return;
  if (MI.isInlineAsm() || isNativeCall(X86, MI) || isAnchorCode(MI) ||
      Wanted == Flavour::Conservative)
    return Stack::Data;
  bool UsesStack = any_of(MI.operands(), [&](const MachineOperand &MO) {
    return MO.isReg() && X86.wholeOf(MO.getReg()) == X86.RSP;
  });
  return !UsesStack || (Wanted == Flavour::Fewest && canUseR14(X86, MI))
             ? Stack::Either
             : Stack::Data;
}

bool splitstack::needsDataStack(const x86::ISA &X86, const MachineInstr &MI) {
  return needOf(X86, MI, Flavour::Fewest) == Stack::Data;
}

static Needs findNeeds(const x86::ISA &X86, MachineBasicBlock &MBB,
                       Flavour Wanted, Anchor Kind) {
  Needs Result;
  for (MachineInstr &MI : MBB) {
    Stack On = needOf(X86, MI, Wanted);
    // While rsp is on the data stack, it must not rise far above the anchor.
    if (On == Stack::Either && isBelowLocals(Kind) &&
        MI.definesRegister(X86.RSP, /*TRI=*/nullptr))
      On = Stack::Return;
    if (On != Stack::Either)
      Result.push_back({&MI, On});
  }
  return Result;
}

namespace {

class Placer {
public:
  Placer(const x86::ISA &X86, MachineFunction &MF, Flavour Wanted, Anchor Kind)
      : X86(X86), MF(MF), Kind(Kind),
        Wanted(isBelowLocals(Kind) ? Flavour::Fewest : Wanted) {}

  /// Returns whether anything needs the data stack.
  bool survey();
  void chooseStacks(const MachineBlockFrequencyInfo &Frequencies);
  Toggles insert();

private:
  static unsigned startOf(const MachineBasicBlock &MBB) {
    return MinCut::First + 2 * MBB.getNumber();
  }
  static unsigned endOf(const MachineBasicBlock &MBB) {
    return startOf(MBB) + 1;
  }
  static unsigned nodeOf(Stack On) {
    return On == Stack::Data ? MinCut::Source : MinCut::Sink;
  }
  Stack stackAt(unsigned Node) const {
    return OnData[Node] ? Stack::Data : Stack::Return;
  }

  void linkBlock(MinCut &Graph, MachineBasicBlock &MBB, MinCut::Cost Weight);
  void toggle(MachineBasicBlock &MBB, MachineBasicBlock::iterator Before);
  void insertWithin(MachineBasicBlock &MBB);

  const x86::ISA &X86;
  MachineFunction &MF;
  Anchor Kind;
  Flavour Wanted;
  /// The needs of each block, indexed by its number.
  std::vector<Needs> AllNeeds;
  BitVector OnData;
  Toggles Result;
};

} // namespace

bool Placer::survey() {
  AllNeeds.assign(MF.getNumBlockIDs(), {});
  bool UsesData = false;
  for (MachineBasicBlock &MBB : MF) {
    Needs &Found = AllNeeds[MBB.getNumber()] =
        findNeeds(X86, MBB, Wanted, Kind);
    UsesData |= any_of(Found, [](Need N) { return N.On == Stack::Data; });
  }
  return UsesData;
}

void Placer::linkBlock(MinCut &Graph, MachineBasicBlock &MBB,
                       MinCut::Cost Weight) {
  if (MBB.isEntryBlock() || MBB.isEHPad())
    Graph.link(startOf(MBB), nodeOf(Stack::Return), MinCut::Never);
  const Needs &Own = AllNeeds[MBB.getNumber()];
  if (Own.empty()) {
    Graph.link(startOf(MBB), endOf(MBB), Weight);
    return;
  }
  Graph.link(startOf(MBB), nodeOf(Own.front().On), Weight);
  // Nothing can follow an instruction that leaves the block.
  bool Leaves = Own.back().MI->isTerminator() || any_of(MBB, isAsmGoto);
  Graph.link(endOf(MBB), nodeOf(Own.back().On),
             Leaves ? MinCut::Never : Weight);
}

void Placer::chooseStacks(const MachineBlockFrequencyInfo &Frequencies) {
  auto WeightOf = [](double Frequency) {
    return 1 + static_cast<MinCut::Cost>(std::min(Frequency, 1e8) * 1024);
  };
  MinCut Graph(MinCut::First + 2 * MF.getNumBlockIDs());
  for (MachineBasicBlock &MBB : MF) {
    double Frequency = Frequencies.getBlockFreqRelativeToEntryBlock(&MBB);
    linkBlock(Graph, MBB, WeightOf(Frequency));
    bool IsIndirect = any_of(MBB, [](const MachineInstr &MI) {
      return MI.isIndirectBranch() || isAsmGoto(MI);
    });
    for (auto *Next = MBB.succ_begin(); Next != MBB.succ_end(); ++Next) {
      if ((*Next)->isEHPad())
        continue;
      // A block of its own may cost a jump as well.
      double Share = MBB.getSuccProbability(Next).toDouble();
      bool CanSplit = Wanted != Flavour::Conservative && !IsIndirect &&
                      x86::canSplitEdges(X86, &MBB, **Next);
      Graph.link(endOf(MBB), startOf(**Next),
                 CanSplit ? 2 * WeightOf(Frequency * Share) : MinCut::Never);
    }
  }
  OnData = Graph.solve();
}

void Placer::toggle(MachineBasicBlock &MBB,
                    MachineBasicBlock::iterator Before) {
  x86::Builder(X86, MBB, Before, MBB.findDebugLoc(Before))
      .exchange(X86.R14, X86.RSP);
  ++Result.Count;
}

/// Stays on the data stack for as short a time as it can.
void Placer::insertWithin(MachineBasicBlock &MBB) {
  Stack Current = stackAt(startOf(MBB));
  if (Current == Stack::Data)
    Result.OnData.insert(&MBB);
  MachineBasicBlock::iterator Earliest = MBB.begin();
  auto SwitchTo = [&](Stack On, MachineBasicBlock::iterator Latest) {
    if (std::exchange(Current, On) == On)
      return;
    // An indirect branch lands on endbr64, and unwind rules stay in step.
    while (Earliest != Latest && (Earliest->isMetaInstruction() ||
                                  Earliest->getOpcode() == X86.ENDBR64))
      ++Earliest;
    toggle(MBB, On == Stack::Data ? Latest : Earliest);
  };
  for (Need N : AllNeeds[MBB.getNumber()]) {
    SwitchTo(N.On, N.MI->isTerminator() ? MBB.getFirstTerminator() : N.MI);
    Earliest = std::next(MachineBasicBlock::iterator(N.MI));
  }
  if (!MBB.succ_empty())
    SwitchTo(stackAt(endOf(MBB)), MBB.getFirstTerminator());
}

Toggles Placer::insert() {
  SmallVector<std::pair<MachineBasicBlock *, MachineBasicBlock *>> Edges;
  for (MachineBasicBlock &MBB : MF) {
    insertWithin(MBB);
    for (MachineBasicBlock *Next : MBB.successors())
      if (!Next->isEHPad() && OnData[endOf(MBB)] != OnData[startOf(*Next)])
        Edges.emplace_back(&MBB, Next);
  }
  assert(stackAt(startOf(MF.front())) == Stack::Return &&
         "a function is entered with rsp on the return stack");
  for (auto [From, To] : Edges) {
    MachineBasicBlock &Edge = x86::splitEdges(X86, From, *To);
    toggle(Edge, Edge.begin());
    if (OnData[endOf(*From)])
      Result.OnData.insert(&Edge);
  }
  return std::move(Result);
}

Toggles splitstack::placeToggles(
    const x86::ISA &X86, MachineFunction &MF, Flavour Wanted, Anchor Kind,
    function_ref<const MachineBlockFrequencyInfo &()> Frequencies) {
  Placer Places(X86, MF, Wanted, Kind);
  if (!Places.survey() && Kind == Anchor::None)
    return {};
  x86::expandConditionalTailCalls(X86, MF);
  Places.survey();
  Places.chooseStacks(Frequencies());
  return Places.insert();
}
