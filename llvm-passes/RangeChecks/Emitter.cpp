//===- Emitter.cpp - Turn checks into instructions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RangeChecks/Emitter.h"
#include "RangeChecks/Liveness.h"
#include "X86/Blocks.h"
#include "X86/Builder.h"
#include "X86/UnwindRules.h"
#include "llvm/CodeGen/CFIInstBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::ranges;
using x86::Address;
using x86::Builder;
using x86::WordSize;

namespace {

/// Emits one check at the end of a block, which grows into a chain of them.
class Sequence {
public:
  Sequence(const x86::ISA &X86, const Region &Guarded, const Check &C,
           MachineBasicBlock &Head, const LivePhysRegs &Live)
      : X86(X86), Guarded(Guarded), C(C), Live(Live), Current(&Head) {}

  /// Returns the last block of the chain.
  MachineBasicBlock &emit();
  /// The new blocks, each after those that lead to it.
  ArrayRef<MachineBasicBlock *> blocks() const { return Created; }

private:
  Builder here() { return {X86, *Current, Current->end(), C.Loc}; }
  void noteGrowth(int64_t Bytes);
  void push(MCRegister Reg);
  void pop(MCRegister Reg);
  void reserve(int64_t Bytes);

  /// Whether the check looks at an offset from %gs, and not at the address.
  bool limitsOffset() const {
    return C.Where.Segment == X86.GS && Guarded.GSLimit;
  }
  bool addsGSBase(const Address &A) const {
    return A.Segment == X86.GS && !limitsOffset();
  }

  void compute(Address A, MCRegister To);
  unsigned compare(MCRegister Reg);
  void callSlowPath(const Address &A, bool IsR10Free);
  void check(const Address &A, bool ComparesBase, MCRegister Scratch);
  void checkLanes();

  const x86::ISA &X86;
  const Region &Guarded;
  const Check &C;
  /// What the code after the check needs.
  const LivePhysRegs &Live;
  MachineBasicBlock *Current;
  SmallVector<MachineBasicBlock *, 2> Created;
  /// How far rsp lies below the value that the access will see.
  int64_t Depth = 0;
};

} // namespace

void Sequence::noteGrowth(int64_t Bytes) {
  Depth += Bytes;
  if (C.DescribesPushes)
    CFIInstBuilder(*Current, Current->end(), MachineInstr::NoFlags)
        .buildAdjustCFAOffset(Bytes);
}

void Sequence::push(MCRegister Reg) {
  here().push(Reg, !Live.available(Current->getParent()->getRegInfo(), Reg));
  noteGrowth(WordSize);
}

void Sequence::pop(MCRegister Reg) {
  here().pop(Reg);
  noteGrowth(-WordSize);
}

void Sequence::reserve(int64_t Bytes) {
  here().loadAddress({X86.RSP, -Bytes}, X86.RSP);
  noteGrowth(Bytes);
}

/// Puts the linear address of \p A in \p To, or its offset if that is checked.
void Sequence::compute(Address A, MCRegister To) {
  assert((!addsGSBase(A) || To == X86.R10) &&
         "the routine that adds the base of %gs works on r10");
  if (A.Base == X86.RSP)
    A.Offset += Depth;
  here().loadAddress(A, To);
  // The ABI keeps the base of %fs in its own first word.
  if (A.Segment == X86.FS)
    here().addWord({{}, 0, X86.FS}, To);
  else if (addsGSBase(A))
    here()
        .callInert(Guarded.AddGSBase)
        .addReg(To, RegState::Implicit)
        .addReg(To, RegState::ImplicitDefine);
}

/// Returns the condition for the slow path. The two-sided form changes \p Reg.
unsigned Sequence::compare(MCRegister Reg) {
  if (limitsOffset()) {
    here().compareToVariable(Guarded.GSLimit, Reg);
    return x86::CondGreaterOrEqual;
  }
  if (Guarded.isOnTop()) {
    here().compareToSymbol(Guarded.Start, Reg);
    return x86::CondNoCarry;
  }
  if (Guarded.isTwoSided() && Guarded.IsMovable)
    here().subtractVariable(Guarded.Start, Reg);
  else if (Guarded.isTwoSided())
    here().subtractAddressOf(Guarded.Start, Reg);

  if (C.Limit)
    here().compareToRegister(C.Limit, Reg);
  else if (const char *Variable = Guarded.limitVariable())
    here().compareToVariable(Variable, Reg);
  else
    here().compareToAddressOf(Guarded.Bound, Reg);
  return Guarded.isTwoSided() ? x86::CondBelow : x86::CondLess;
}

void Sequence::callSlowPath(const Address &A, bool IsR10Free) {
  if (!IsR10Free)
    push(X86.R10);
  compute(A, X86.R10);
  if (!Guarded.OtherSlowPath.empty())
    here().callInert(Guarded.OtherSlowPath).addReg(X86.R10, RegState::Implicit);
  here()
      .callInert(limitsOffset() ? Guarded.GSSlowPath : Guarded.SlowPath)
      .addReg(X86.R10, RegState::Implicit)
      .addReg(X86.R10, RegState::ImplicitDefine | RegState::Dead);
  if (!IsR10Free)
    pop(X86.R10);
}

void Sequence::check(const Address &A, bool ComparesBase, MCRegister Scratch) {
  assert((!Scratch || !A.uses(Scratch)) &&
         "the slow path computes the address again, so its registers must "
         "survive");
  bool IsR10Free = Scratch == X86.R10;
  if (addsGSBase(A) && !IsR10Free)
    Scratch = MCRegister();
  unsigned Condition = 0;
  bool R10HasAddress = false;
  if (ComparesBase && !Guarded.isTwoSided()) {
    Condition = compare(A.Base);
  } else {
    MCRegister Reg = Scratch ? Scratch : X86.R10;
    if (!Scratch)
      push(Reg);
    compute(ComparesBase ? Address{A.Base} : A, Reg);
    Condition = compare(Reg);
    if (!Scratch)
      pop(Reg);
    R10HasAddress = IsR10Free && !Guarded.isTwoSided();
  }

  MachineBasicBlock &Resume = x86::createBlockAfter(*Current);
  MachineBasicBlock &Slow = x86::createBlockAfter(Current->getParent()->back());
  Created.append({&Slow, &Resume});
  Current->addSuccessor(&Resume, BranchProbability::getOne());
  here().jumpIf(Condition, Slow);
  Current = &Slow;
  callSlowPath(R10HasAddress ? Address{X86.R10} : A, IsR10Free);
  here().jump(Resume);
  Current = &Resume;
}

/// Checks each enabled lane's address, through copies of the vectors.
void Sequence::checkLanes() {
  constexpr int64_t VectorBytes = 64;
  const x86::Lanes &Lanes = C.Vector;
  MCRegister Reg = C.Where.Base == X86.R11 ? X86.RSI : X86.R11;
  push(Reg);
  reserve(2 * VectorBytes);
  here().storeVector(C.Where.Index, {X86.RSP});
  here().storeVector(Lanes.Mask, {X86.RSP, VectorBytes});
  for (int64_t I = 0; I != Lanes.Count; ++I) {
    Address Index = {X86.RSP, I * Lanes.IndexBytes};
    if (Lanes.IndexBytes == WordSize)
      here().load(Index, Reg);
    else
      here().loadSigned32(Index, Reg);
    compute(C.Where.replacing(C.Where.Index, Reg), Reg);
    int64_t Bit =
        X86.isMask(Lanes.Mask) ? I : (I + 1) * Lanes.ElementBytes * 8 - 1;
    here().testByte(1 << Bit % 8, {X86.RSP, VectorBytes + Bit / 8});
    // A disabled lane may hold anything.
    here().moveIf(x86::CondEqual, X86.RSP, Reg);
    check({Reg}, /*ComparesBase=*/true, {});
  }
  reserve(-2 * VectorBytes);
  pop(Reg);
}

MachineBasicBlock &Sequence::emit() {
  if (C.SavesFlags) {
    here().pushFlags(Live.contains(X86.EFLAGS));
    noteGrowth(WordSize);
  }
  if (C.Vector.Count)
    checkLanes();
  else
    check(C.Where, C.ComparesBase, C.Scratch);
  if (C.SavesFlags) {
    here().popFlags();
    noteGrowth(-WordSize);
  }
  assert(Depth == 0 && "a check must leave rsp as the access expects it");
  return *Current;
}

/// Emits \p C in \p MBB, which then ends there. \p Live are the registers that
/// the instructions from \p Before on need.
static void emitCheck(const x86::ISA &X86, const Region &Guarded,
                      MachineBasicBlock &MBB, const Check &C,
                      MachineBasicBlock::iterator Before,
                      const LivePhysRegs &Live) {
  MachineFunction &MF = *MBB.getParent();
  if (Before != MBB.end() && Before->isReturn())
    x86::markRegistersRestored(X86, MBB, Before);
  for (MCRegister Reg : {C.Where.Base, C.Where.Index})
    if (Reg && Live.available(MF.getRegInfo(), Reg))
      Builder(X86, MBB, Before).build(TargetOpcode::IMPLICIT_DEF).addDef(Reg);

  // The rest waits in a block of its own while the sequence is built.
  MachineBasicBlock &Rest = x86::createBlockAfter(MBB);
  Rest.splice(Rest.end(), &MBB, Before, MBB.end());
  Rest.transferSuccessors(&MBB);
  addLiveIns(Rest, Live);

  Sequence Emitted(X86, Guarded, C, MBB, Live);
  MachineBasicBlock &Last = Emitted.emit();
  Last.addSuccessor(&Rest, BranchProbability::getOne());
  for (MachineBasicBlock *New : reverse(Emitted.blocks())) {
    LivePhysRegs Scratch;
    computeAndAddLiveIns(Scratch, *New);
  }
  Last.removeSuccessor(&Rest);
  Last.splice(Last.end(), &Rest, Rest.begin(), Rest.end());
  Last.transferSuccessors(&Rest);
  Rest.eraseFromParent();
}

void ranges::emitChecks(const x86::ISA &X86, const Region &Guarded,
                        MachineBasicBlock &MBB, ArrayRef<Check> All) {
  SmallVector<MachineInstr *> Original = to_vector(make_pointer_range(MBB));
  auto LastSource = find_if(reverse(Original), [](const MachineInstr *MI) {
    return mayLeaveMidBlock(*MI);
  });

  // The checks are emitted from the last to the first, so that each instruction
  // moves once.
  Liveness Live(MBB);
  MachineBasicBlock::iterator End = MBB.end();
  ArrayRef<MachineInstr *> Ahead = Original;
  for (const Check &C : reverse(All)) {
    while (C.Before != End) {
      assert(!Ahead.empty() &&
             "a block's checks must be sorted by their positions in it");
      End = Ahead.consume_back();
      Live.stepBackward(*End);
    }
    // This is also ahead of the later checks at the same place.
    emitCheck(X86, Guarded, MBB, C,
              Ahead.empty()
                  ? MBB.begin()
                  : std::next(MachineBasicBlock::iterator(Ahead.back())),
              Live.registers());
    if (C.Limit)
      Live.addUse(C.Limit);
  }

  if (LastSource == Original.rend())
    return;
  MachineBasicBlock &Source = *(*LastSource)->getParent();
  for (MachineBasicBlock *Exit : Live.sideExits())
    if (!Source.isSuccessor(Exit))
      Source.addSuccessor(Exit, BranchProbability::getZero());
}
