//===- Permutation.cpp - Slice a function and shuffle the pieces ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diversify/Permutation.h"
#include "Support/Environment.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/MCDwarf.h"
#include <cmath>

using namespace llvm;
using namespace backstop;
using namespace backstop::diversify;

namespace {

/// What a cut costs, from the most preferred kind to the least.
enum class CutKind { Free, NeedsJump, FreeInLoop };

struct Cut {
  CutKind Kind;
  /// How often control crosses it, relative to the entry.
  double Frequency;
  /// The cut comes after this instruction or, without one, before the block.
  MachineInstr *After;
  MachineBasicBlock *Block;
  uint64_t TieBreaker = 0;
};

using Piece = SmallVector<MachineBasicBlock *, 4>;

/// The stretches of the layout that have to stay whole: the range of an
/// exception handler, and unwind rules that are set aside.
class UnsplittableRanges {
public:
  explicit UnsplittableRanges(const MachineFunction &MF);
  /// How many \p MI opens, or minus how many it closes.
  int openedBy(const MachineInstr &MI) const;

private:
  DenseMap<const MCSymbol *, int> Labels;
};

} // namespace

UnsplittableRanges::UnsplittableRanges(const MachineFunction &MF) {
  for (const LandingPadInfo &Pad : MF.getLandingPads()) {
    for (auto [Begin, End] : zip_equal(Pad.BeginLabels, Pad.EndLabels)) {
      Labels[Begin] = 1;
      Labels[End] = -1;
    }
  }
}

static bool isRule(const MachineInstr &MI, MCCFIInstruction::OpType Kind) {
  return MI.isCFIInstruction() &&
         MI.getMF()
                 ->getFrameInstructions()[MI.getOperand(0).getCFIIndex()]
                 .getOperation() == Kind;
}

int UnsplittableRanges::openedBy(const MachineInstr &MI) const {
  if (MI.isEHLabel())
    return Labels.lookup(MI.getOperand(0).getMCSymbol());
  return isRule(MI, MCCFIInstruction::OpRememberState) -
         isRule(MI, MCCFIInstruction::OpRestoreState);
}

static double bitsOfOrders(unsigned Pieces) {
  double Bits = 0;
  for (unsigned I = 2; I <= Pieces; ++I)
    Bits += std::log2(I);
  return Bits;
}

unsigned Layout::entropy() const { return bitsOfOrders(Pieces + Phantoms); }

static bool runsIntoNext(const MachineBasicBlock &MBB) {
  const MachineBasicBlock *Next = MBB.getNextNode();
  return Next && !Next->isEHPad() && x86::fallsThrough(MBB) &&
         MBB.isSuccessor(Next);
}

static BranchProbability chanceOfNext(const MachineBasicBlock &MBB) {
  return MBB.getSuccProbability(find(MBB.successors(), MBB.getNextNode()));
}

/// Whether \p MI is part of the call before it.
static bool endsCall(const x86::ISA &X86, const UnsplittableRanges &Ranges,
                     const MachineInstr &MI) {
  return MI.getOpcode() == X86.ENDBR64 ||
         (MI.isMetaInstruction() && Ranges.openedBy(MI) <= 0 &&
          !isRule(MI, MCCFIInstruction::OpGnuArgsSize));
}

static SmallVector<Cut> findCuts(const x86::ISA &X86, MachineFunction &MF,
                                 const MachineBlockFrequencyInfo &Frequencies) {
  constexpr double Hot = 1.25;
  SmallVector<Cut> Cuts;
  UnsplittableRanges Ranges(MF);
  int Open = 0;
  double Previous = 0;
  for (MachineBasicBlock &MBB : MF) {
    double Own = Frequencies.getBlockFreqRelativeToEntryBlock(&MBB);
    double Before = std::exchange(Previous, Own);
    double Shared = std::min(Before, Own);
    if (!MBB.isEntryBlock() && Open <= 0) {
      if (!runsIntoNext(*MBB.getPrevNode()))
        Cuts.push_back(Shared > Hot
                           ? Cut{CutKind::FreeInLoop, Shared, nullptr, &MBB}
                           : Cut{CutKind::Free, 0, nullptr, &MBB});
      else if (Shared <= Hot)
        Cuts.push_back({CutKind::NeedsJump,
                        Before * chanceOfNext(*MBB.getPrevNode()).toDouble(),
                        nullptr, &MBB});
    }
    // The last part of a call, if nothing else has come since.
    MachineInstr *Call = nullptr;
    // Debug information must not change the code.
    for (MachineInstr &MI : instructionsWithoutDebug(MBB.begin(), MBB.end())) {
      bool Continues = Call && endsCall(X86, Ranges, MI);
      if (Call && !Continues && Open <= 0 && Own <= Hot &&
          !MI.isUnconditionalBranch() && !MBB.mayHaveInlineAsmBr())
        Cuts.push_back({CutKind::NeedsJump, Own, Call, &MBB});
      Call = Continues || (MI.isCall() && !MI.isReturn()) ? &MI : nullptr;
      Open += Ranges.openedBy(MI);
    }
  }
  return Cuts;
}

/// Splits the block after \p MI. Unlike x86::splitBefore(), this keeps an
/// exception's edge with its call.
static MachineBasicBlock &splitAfter(MachineInstr &MI) {
  MachineBasicBlock &MBB = *MI.getParent();
  MachineBasicBlock &Rest =
      x86::splitBefore(MBB, std::next(MachineBasicBlock::iterator(MI)));
  if (any_of(Rest, [](const MachineInstr &Each) { return Each.isEHLabel(); }))
    return Rest;
  for (MachineBasicBlock *Pad : to_vector(Rest.successors())) {
    if (!Pad->isEHPad())
      continue;
    Rest.removeSuccessor(Pad, /*NormalizeSuccProbs=*/true);
    MBB.addSuccessor(Pad, BranchProbability::getZero());
  }
  recomputeLiveIns(Rest);
  return Rest;
}

/// Makes the fall-through from \p MBB a jump.
static void detach(const x86::ISA &X86, MachineBasicBlock &MBB) {
  if (!runsIntoNext(MBB))
    return;
  // The line table must not start with an instruction that has no location.
  DebugLoc Loc = MBB.findPrevDebugLoc(MBB.end());
  if (DISubprogram *Source = MBB.getParent()->getFunction().getSubprogram();
      Source && !Loc)
    Loc = DILocation::get(Source->getContext(),
                          MBB.isEntryBlock() ? Source->getScopeLine() : 0,
                          /*Column=*/0, Source);
  MachineBasicBlock *Target = MBB.getNextNode();
  // The likelier path takes the branch, so that only the other needs the jump.
  if (range_size(MBB.terminators()) == 1 &&
      MBB.back().getOpcode() == X86.JCC_1 &&
      chanceOfNext(MBB) > BranchProbability(1, 2)) {
    MachineInstr &Branch = MBB.back();
    Target = Branch.getOperand(0).getMBB();
    Branch.getOperand(0).setMBB(MBB.getNextNode());
    Branch.getOperand(1).setImm(x86::opposite(Branch.getOperand(1).getImm()));
  }
  x86::Builder(X86, MBB, MBB.end(), Loc).build(X86.JMP_1).addMBB(Target);
}

/// A kernel's objtool warns of a stub that no branch leads to.
static bool isLabelForJumps(const MachineBasicBlock &MBB) {
  const BasicBlock *Label = MBB.getAddressTakenIRBlock();
  return Label && (!isInKernel(*Label->getParent()) ||
                   any_of(predecessors(Label), [](const BasicBlock *From) {
                     return isa<IndirectBrInst>(From->getTerminator());
                   }));
}

/// Leaves only a jump in each block whose address is in a table. Returns these
/// stubs, whose code is now in the block after each.
static Piece createStubs(const x86::ISA &X86, MachineFunction &MF) {
  SmallPtrSet<const MachineBasicBlock *, 32> Listed;
  if (const MachineJumpTableInfo *Tables = MF.getJumpTableInfo())
    for (const MachineJumpTableEntry &Table : Tables->getJumpTables())
      Listed.insert_range(Table.MBBs);
  Piece Stubs;
  for (MachineBasicBlock &MBB : MF)
    if ((Listed.contains(&MBB) || isLabelForJumps(MBB)) &&
        !MBB.isInlineAsmBrIndirectTarget() && !MBB.isEHPad() &&
        !MBB.isEntryBlock())
      Stubs.push_back(&MBB);

  for (MachineBasicBlock *Stub : Stubs) {
    MachineBasicBlock &Code =
        x86::splitBefore(*Stub, x86::firstInsertionPoint(X86, *Stub));
    Code.setAlignment(Stub->getAlignment());
    Stub->setAlignment(Align(1));
    for (MachineBasicBlock *From : to_vector(Stub->predecessors()))
      if (none_of(From->terminators(),
                  [](const MachineInstr &MI) { return MI.isIndirectBranch(); }))
        From->ReplaceUsesOfBlockWith(Stub, &Code);
    detach(X86, *Stub);
  }
  return Stubs;
}

/// Splits the entry block at its start, and returns the block with its code.
static MachineBasicBlock &splitEntry(const x86::ISA &X86, MachineFunction &MF) {
  MachineBasicBlock &Entry = MF.front();
  // A debugger that stops at the entry should find the arguments.
  return x86::splitBefore(
      Entry, skipDebugInstructionsForward(x86::firstInsertionPoint(X86, Entry),
                                          Entry.end()));
}

Layout diversify::permuteBlocks(const x86::ISA &X86, MachineFunction &MF,
                                unsigned Entropy, bool JumpsAtEntry,
                                const MachineBlockFrequencyInfo &Frequencies) {
  Random RNG(MF.getFunction(), "blocks");
  unsigned Wanted = 1;
  while (bitsOfOrders(Wanted) < Entropy)
    ++Wanted;

  SmallVector<Cut> Cuts = findCuts(X86, MF, Frequencies);
  for (Cut &Each : Cuts)
    Each.TieBreaker = RNG();
  sort(Cuts, [](const Cut &A, const Cut &B) {
    return std::tie(A.Kind, A.Frequency, A.TieBreaker) <
           std::tie(B.Kind, B.Frequency, B.TieBreaker);
  });
  Cuts.truncate(std::min<size_t>(Cuts.size(), Wanted - JumpsAtEntry));
  SmallPtrSet<MachineBasicBlock *, 16> Heads;
  for (const Cut &Each : Cuts)
    Heads.insert(Each.After ? &splitAfter(*Each.After) : Each.Block);
  if (JumpsAtEntry)
    Heads.insert(&splitEntry(X86, MF));
  // The stubs stay together, so that they give away one place and no more.
  Piece Stubs = createStubs(X86, MF);
  for (MachineBasicBlock *Stub : Stubs) {
    if (Heads.erase(Stub))
      Heads.insert(Stub->getNextNode());
    Stub->moveAfter(&MF.back());
  }

  SmallVector<Piece> Pieces(1);
  for (MachineBasicBlock &MBB : drop_end(MF, Stubs.size())) {
    if (Heads.contains(&MBB)) {
      detach(X86, *Pieces.back().back());
      Pieces.emplace_back();
    }
    Pieces.back().push_back(&MBB);
  }
  if (!Stubs.empty()) {
    shuffle(Stubs.begin(), Stubs.end(), RNG);
    Pieces.push_back(Stubs);
  }
  shuffle(std::next(Pieces.begin()), Pieces.end(), RNG);

  Layout Result;
  for (const Piece &Each : Pieces) {
    for (MachineBasicBlock *MBB : Each)
      if (MBB != &MF.back())
        MBB->moveAfter(&MF.back());
    Result.Ends.push_back(Each.back());
  }
  assert(&MF.front() == Pieces.front().front() &&
         "the entry block must stay at the function's address");
  assert(Heads.size() <= Wanted &&
         "no more pieces are cut than the entropy asks for");
  Result.Pieces = Heads.size();
  Result.Phantoms = Wanted - Result.Pieces;
  return Result;
}

SmallVector<MachineBasicBlock *, 0> diversify::findEnds(MachineFunction &MF) {
  SmallVector<MachineBasicBlock *, 0> Ends;
  for (MachineBasicBlock &MBB : MF)
    if (!runsIntoNext(MBB))
      Ends.push_back(&MBB);
  return Ends;
}

MachineBasicBlock &
diversify::createBlockInGap(ArrayRef<MachineBasicBlock *> Ends, Random &RNG) {
  assert(!Ends.empty() &&
         "every function has a gap, if only after its last block");
  MachineBasicBlock *End = Ends[RNG.below(Ends.size())];
  // Other passes may have split that block since.
  while (runsIntoNext(*End))
    End = End->getNextNode();
  return x86::createBlockAfter(*End);
}

void diversify::addPhantoms(const x86::ISA &X86, MachineFunction &MF,
                            const Layout &Pieces) {
  constexpr unsigned Longest = 6;
  Random RNG(MF.getFunction(), "phantoms");
  for (unsigned I = 0; I != Pieces.Phantoms; ++I) {
    MachineBasicBlock &Phantom = createBlockInGap(Pieces.Ends, RNG);
    for (unsigned Size = 1 + RNG.below(Longest); Size; --Size)
      x86::Builder(X86, Phantom, Phantom.end()).build(X86.INT3);
  }
}
