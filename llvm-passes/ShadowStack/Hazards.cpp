//===- Hazards.cpp - What endangers a return address ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Hazards.h"
#include "X86/Accesses.h"
#include "X86/Assembly.h"
#include "X86/Marks.h"
#include "X86/Stores.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;

static constexpr Effects Unknown = {Hazard::Opaque, x86::AllScratch};

const Function *shadowstack::directCallee(const MachineInstr &MI) {
  // An indirect call starts with a register, and a pseudo with its own data.
  if (!MI.isCall() || MI.getNumOperands() == 0 ||
      !MI.getOperand(0).isGlobal() || MI.getOperand(0).getOffset() != 0)
    return nullptr;
  return dyn_cast<Function>(MI.getOperand(0).getGlobal());
}

BlockSet shadowstack::reach(const MachineFunction &MF, BlockSet Seeds,
                            Direction Way, const BlockSet &Within) {
  Seeds &= Within;
  auto Work = to_vector(Seeds.set_bits());
  while (!Work.empty()) {
    MachineBasicBlock *MBB = MF.getBlockNumbered(Work.pop_back_val());
    for (const MachineBasicBlock *Next :
         Way == Direction::Forward ? MBB->successors() : MBB->predecessors()) {
      unsigned Number = Next->getNumber();
      if (Within[Number] && !Seeds[Number]) {
        Seeds.set(Number);
        Work.push_back(Number);
      }
    }
  }
  return Seeds;
}

/// Whether the control-flow graph and the frame tell the whole story.
static bool isTransparent(const MachineFunction &MF) {
  const MachineFrameInfo &MFI = MF.getFrameInfo();
  // The compiler takes a block's address for __builtin_setjmp.
  return !MF.exposesReturnsTwice() && !MFI.hasVarSizedObjects() &&
         !MFI.hasOpaqueSPAdjustment() &&
         none_of(MF, [](const MachineBasicBlock &MBB) {
           return MBB.isMachineBlockAddressTaken();
         });
}

/// Whether a kernel's assembly \p Text does no more than its operands say. One
/// that expects a fault can sleep there, with its registers in memory.
static bool isPlainAssembly(StringRef Text) {
  return !x86::assemblySavesRegisters(Text) && !Text.contains("__ex_table");
}

static bool mayWrite(const x86::ISA &X86, const MachineInstr &Assembly) {
  std::optional<x86::Accesses> Found = x86::findAccesses(X86, Assembly);
  return Assembly.mayStore() || !Found ||
         any_of(*Found, [](const x86::Access &A) { return A.Writes; });
}

namespace {

class Scanner {
public:
  Scanner(const x86::ISA &X86, const MachineFunction &MF,
          const x86::FrameOffsets &Frame, const Summaries &Callees,
          bool InKernel)
      : X86(X86), Frame(Frame), Stores(X86, MF, Frame), Callees(Callees),
        InKernel(InKernel) {}

  /// A call of the function to itself adds no effects, but sets \p Recurses.
  Effects scanBlock(const MachineBasicBlock &MBB, bool &Recurses) const;
  Effects ofCallee(const MachineInstr &Call) const;

private:
  Effects scanInstr(const MachineInstr &MI, const x86::FrameState &State,
                    bool &Recurses) const;

  const x86::ISA &X86;
  const x86::FrameOffsets &Frame;
  x86::StoreAnalysis Stores;
  const Summaries &Callees;
  bool InKernel;
};

} // namespace

Effects Scanner::ofCallee(const MachineInstr &Call) const {
  auto Found = Callees.find(directCallee(Call));
  return Found == Callees.end() ? Unknown : Found->second;
}

Effects Scanner::scanInstr(const MachineInstr &MI, const x86::FrameState &State,
                           bool &Recurses) const {
  Effects Result = {Hazard::None, X86.operandsOf(MI)};
  // A tail call runs after this function's return address is checked, and its
  // target checks again.
  if (MI.isReturn()) {
    if (State.SP != 0)
      Result.Worst = Hazard::Store;
    return Result;
  }
  if (MI.isInlineAsm()) {
    if (!x86::isAssemblyWithCode(MI))
      return Result;
    if (!InKernel || !isPlainAssembly(MI.getOperand(0).getSymbolName()))
      return Unknown;
    if (mayWrite(X86, MI))
      Result.Worst = Hazard::Store;
    return Result;
  }
  // These hooks run before the first copy is taken, so that a tracer can
  // replace the return address. Only a caller that relied on this function
  // would mind.
  if (InKernel && (MI.getOpcode() == TargetOpcode::FENTRY_CALL ||
                   MI.getOpcode() == TargetOpcode::PATCHABLE_FUNCTION_ENTER))
    return Result;
  // Thread-local look-ups, tracing hooks and the like become calls later.
  if (x86::ISA::isPseudo(MI))
    return Unknown;

  if (!Stores.isHarmless(MI, State))
    Result.Worst = Hazard::Store;
  if (MI.isCall() && !x86::isInertCall(MI)) {
    const Function &Self = MI.getMF()->getFunction();
    if (directCallee(MI) == &Self && Self.hasLocalLinkage())
      Recurses = true;
    else
      Result.add(ofCallee(MI));
  }
  return Result;
}

Effects Scanner::scanBlock(const MachineBasicBlock &MBB, bool &Recurses) const {
  if (MBB.isEHPad())
    return Unknown;
  Effects Result = {Hazard::None, X86.liveInto(MBB)};
  x86::FrameState State = Frame.atStartOf(MBB);
  for (const MachineInstr &MI : MBB) {
    if (!MI.isMetaInstruction())
      Result.add(scanInstr(MI, State, Recurses));
    else if (!MI.isDebugInstr())
      Result.Touched |= X86.operandsOf(MI);
    if (Result.Worst == Hazard::Opaque)
      break;
    Frame.step(MI, State);
  }
  return Result;
}

Hazards::Hazards(const x86::ISA &X86, MachineFunction &MF,
                 const x86::FrameOffsets &Frame, const Summaries &Callees,
                 const Settings &Wanted)
    : Blocks(MF.getNumBlockIDs()), Exits(MF.getNumBlockIDs()) {
  for (MachineBasicBlock &MBB : MF)
    Exits[MBB.getNumber()] = hasExit(MBB);
  Returning =
      reach(MF, Exits, Direction::Backward, BlockSet(Exits.size(), true));

  Scanner Scan(X86, MF, Frame, Callees, Wanted.InKernel);
  bool Transparent = isTransparent(MF);
  SmallVector<unsigned> Recursing;
  for (unsigned Number : Returning.set_bits()) {
    MachineBasicBlock &MBB = *MF.getBlockNumbered(Number);
    bool Recurses = false;
    Blocks[Number] = Transparent ? Scan.scanBlock(MBB, Recurses) : Unknown;
    Whole.add(Blocks[Number]);
    if (Recurses)
      Recursing.push_back(Number);
    for (const MachineInstr &MI : exitsOf(MBB))
      if (MI.isCall() || x86::ISA::isPseudo(MI))
        Whole.add(Scan.ofCallee(MI));
  }

  // Assembly can return from a block that the compiler takes for a dead end.
  for (const MachineBasicBlock &MBB : MF)
    if (!Returning[MBB.getNumber()] && any_of(MBB, x86::isAssemblyWithCode))
      Whole = Unknown;

  // By induction, recursion adds nothing to a function that has no hazard. But
  // with races even that needs a register, and in a kernel each call may run a
  // tracer.
  if (Whole.Worst != Hazard::None || Wanted.expectsRaces() || Wanted.InKernel) {
    for (unsigned Number : Recursing) {
      Blocks[Number] = Unknown;
      Whole = Unknown;
    }
  }
}
