//===- TraditionalLayout.cpp - A compact stack per thread -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each operation is a call to a stub, which handles every case. The usual case,
// a frame that nests in the top one on the thread's own stack, is then put in
// line, with the call as its slow path. docs/internals/traditional.md shows the
// code.
//
//===----------------------------------------------------------------------===//

#include "ShadowStack/Layout.h"
#include "X86/Blocks.h"
#include "abi/Symbols.h"
#include "abi/TraditionalStack.h"
#include "llvm/CodeGen/LivePhysRegs.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::shadowstack;
using x86::Address;
using x86::Builder;
using x86::ScratchPool;

static constexpr int ThreadTop = BACKSTOP_THREAD_TOP;
static constexpr int ThreadFloor = BACKSTOP_THREAD_FLOOR;
static constexpr int EntryValue = BACKSTOP_ENTRY_VALUE;
static constexpr int EntryPosition = BACKSTOP_ENTRY_POSITION;
static constexpr int EntrySize = BACKSTOP_ENTRY_SIZE;

namespace {

/// A call to a stub, and the registers for its fast path.
struct Site {
  MachineInstr *Call;
  bool IsPush;
  /// Holds the address of the return address.
  MCRegister Position;
  /// Free for the offset of the thread's state, and for its top entry.
  MCRegister Thread, Top;
};

/// A straight run of blocks that takes the place of a site's call.
class FastPath {
public:
  FastPath(const x86::ISA &X86, MachineInstr &Call)
      : X86(X86), Call(Call), Blocks({Call.getParent()}),
        Rest(x86::splitBefore(*Blocks.front(), std::next(Call.getIterator()))),
        Slow(x86::createBlockOutOfLine(Rest)) {
    Slow.splice(Slow.end(), Blocks.front(), Call);
    at(Slow).jump(Rest);
  }

  Builder append() const { return at(*Blocks.back()); }

  void giveUpIf(unsigned Condition) {
    MachineBasicBlock &Test = *Blocks.back();
    Blocks.push_back(&x86::splitBefore(Test, Test.end()));
    at(Test).jumpIf(Condition, Slow);
  }

  void updateLiveness() {
    recomputeLiveIns(Slow);
    for (MachineBasicBlock *MBB : reverse(drop_begin(Blocks)))
      recomputeLiveIns(*MBB);
  }

private:
  Builder at(MachineBasicBlock &MBB) const {
    return {X86, MBB, MBB.end(), Call.getDebugLoc(),
            Call.getFlag(MachineInstr::FrameSetup) ? MachineInstr::FrameSetup
                                                   : MachineInstr::NoFlags};
  }

  const x86::ISA &X86;
  MachineInstr &Call;
  SmallVector<MachineBasicBlock *, 4> Blocks;
  MachineBasicBlock &Rest, &Slow;
};

class Traditional final : public Layout {
public:
  Traditional(const x86::ISA &X86, bool Inlines, bool PopsExactly)
      : X86(X86), Inlines(Inlines), PopsExactly(PopsExactly) {}

  void save(Builder &B, ScratchPool &Pool, Address ReturnSlot,
            MCRegister Value) override;
  MCRegister fetch(Builder &B, ScratchPool &Pool, Address ReturnSlot,
                   MCRegister Into) override;
  bool fetchUsesRedZone(const ScratchPool &) const override { return true; }
  void finish() override;

private:
  bool isAtTop(Address Slot) const {
    return Slot.Base == X86.RSP && Slot.Offset == 0;
  }
  void claimArguments(Builder &B, ScratchPool &Pool) const {
    Pool.claim(B, X86.R10);
    Pool.claim(B, X86.R11);
  }
  MCRegister takeIfInlining(Builder &B, ScratchPool &Pool) const {
    return Inlines ? Pool.take(B) : MCRegister();
  }
  MachineInstr *callStub(Builder &B, StringRef Name,
                         ArrayRef<MCRegister> Arguments = {}) const;
  void inlinePush(FastPath &Path, const Site &S) const;
  void inlinePop(FastPath &Path, const Site &S) const;

  const x86::ISA &X86;
  bool Inlines;
  bool PopsExactly;
  SmallVector<Site> Sites;
};

} // namespace

MachineInstr *Traditional::callStub(Builder &B, StringRef Name,
                                    ArrayRef<MCRegister> Arguments) const {
  MachineInstrBuilder Call = B.callPreserving(Name)
                                 .addReg(X86.R10, RegState::ImplicitDefine)
                                 .addReg(X86.R11, RegState::ImplicitDefine);
  for (MCRegister Argument : Arguments)
    Call.addReg(Argument, RegState::Implicit);
  return Call;
}

void Traditional::save(Builder &B, ScratchPool &Pool, Address ReturnSlot,
                       MCRegister Value) {
  claimArguments(B, Pool);
  if (!Value && isAtTop(ReturnSlot) && !PopsExactly) {
    Sites.push_back({callStub(B, symbols::TraditionalPush), true, X86.RSP,
                     X86.R10, X86.R11});
    return;
  }
  MCRegister Thread = takeIfInlining(B, Pool), Top = takeIfInlining(B, Pool);
  if (Value)
    B.move(Value, X86.R10);
  else
    B.load(ReturnSlot, X86.R10);
  if (PopsExactly)
    B.setBit(BACKSTOP_CAN_PIVOT_BIT, X86.R10);
  B.loadAddress(ReturnSlot, X86.R11);
  Sites.push_back({callStub(B, symbols::TraditionalPushAt, {X86.R10, X86.R11}),
                   true, X86.R11, Thread, Top});
}

MCRegister Traditional::fetch(Builder &B, ScratchPool &Pool, Address ReturnSlot,
                              MCRegister Into) {
  claimArguments(B, Pool);
  if (isAtTop(ReturnSlot)) {
    Sites.push_back({callStub(B, PopsExactly ? symbols::TraditionalPopExact
                                             : symbols::TraditionalPop),
                     false, X86.RSP, X86.R10, X86.R11});
    if (PopsExactly)
      B.clearBit(BACKSTOP_CAN_PIVOT_BIT, X86.R11);
  } else {
    assert(!PopsExactly && "a function that can pivot pops only at its exits, "
                           "where rsp is at the return address");
    MCRegister Top = takeIfInlining(B, Pool);
    B.loadAddress(ReturnSlot, X86.R11);
    Sites.push_back({callStub(B, symbols::TraditionalPopAt, {X86.R11}), false,
                     X86.R11, X86.R10, Top});
  }
  if (!Into)
    return X86.R11;
  B.move(X86.R11, Into);
  return Into;
}

/// The entry is filled in after it is reserved, or a signal handler's own would
/// overwrite it.
void Traditional::inlinePush(FastPath &Path, const Site &S) const {
  Path.append().compare(S.Position, {S.Thread, ThreadFloor, X86.FS});
  Path.giveUpIf(x86::CondAbove);
  Path.append().compare(S.Position, {S.Top, EntryPosition});
  Path.giveUpIf(x86::CondBelowOrEqual);

  Builder B = Path.append();
  B.addConstant(EntrySize, {S.Thread, ThreadTop, X86.FS});
  B.store(S.Position, {S.Top, EntrySize + EntryPosition});
  if (S.Position == X86.RSP)
    B.load({X86.RSP}, X86.R10);
  B.store(X86.R10, {S.Top, EntrySize + EntryValue});
  // A callee could spill the entry's address, which is a secret.
  B.clear(S.Top);
}

void Traditional::inlinePop(FastPath &Path, const Site &S) const {
  Path.append().compare(S.Position, {S.Top, EntryPosition});
  Path.giveUpIf(x86::CondNotEqual);

  Builder B = Path.append();
  B.storeZero({S.Top, EntryPosition});
  B.load({S.Top, EntryValue}, X86.R11);
  B.addConstant(-EntrySize, {S.Thread, ThreadTop, X86.FS});
  if (S.Top != X86.R11)
    B.clear(S.Top);
}

void Traditional::finish() {
  if (!Inlines)
    return;
  for (const Site &S : Sites) {
    FastPath Path(X86, *S.Call);
    Builder B = Path.append();
    B.loadThreadOffset(symbols::TraditionalThread, S.Thread);
    B.load({S.Thread, ThreadTop, X86.FS}, S.Top);
    // The addition carries once both the thread and the module are set up.
    B.addVariable(symbols::TraditionalSecrets, S.Top);
    Path.giveUpIf(x86::CondNoCarry);
    if (S.IsPush)
      inlinePush(Path, S);
    else
      inlinePop(Path, S);
    Path.updateLiveness();
  }
}

std::unique_ptr<Layout>
shadowstack::createTraditionalLayout(const x86::ISA &X86, bool Inlines,
                                     bool PopsExactly) {
  return std::make_unique<Traditional>(X86, Inlines, PopsExactly);
}
