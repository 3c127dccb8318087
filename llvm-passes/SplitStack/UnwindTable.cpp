//===- UnwindTable.cpp - Unwind rules for two stacks ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitStack/UnwindTable.h"
#include "SplitStack/Legalize.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/CFIInstBuilder.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace llvm::dwarf;
using namespace backstop;
using namespace backstop::splitstack;
using x86::WordSize;

/// Stands for the rule of the canonical frame address in a row.
static constexpr unsigned CFAColumn = ~0U;

static std::string bytes(std::initializer_list<unsigned> Values) {
  return {Values.begin(), Values.end()};
}

static std::string encodeSigned(int64_t Value) {
  std::string Result;
  raw_string_ostream Out(Result);
  encodeSLEB128(Value, Out);
  return Result;
}

/// Valgrind aborts on a CFA whose expression has DW_OP_consts.
static std::string encodeAddition(int32_t Addend) {
  std::string Result;
  raw_string_ostream Out(Result);
  if (Addend >= 0) {
    Out << char(DW_OP_plus_uconst);
    encodeULEB128(Addend, Out);
  } else {
    Out << char(DW_OP_const4s);
    support::endian::write(Out, Addend, endianness::little);
    Out << char(DW_OP_plus);
  }
  return Result;
}

/// Every expression here is short enough for a length of one byte.
static std::string rule(std::initializer_list<unsigned> Head,
                        const std::string &Operations) {
  return bytes(Head) + char(Operations.size()) + Operations;
}

std::string UnwindTable::Expression::encode(int64_t Addend) const {
  std::string Start = bytes({DW_OP_breg0 + Register});
  if (Then.empty() || !Addend)
    return Start + encodeSigned(Offset + Addend) + Then;
  return Start + encodeSigned(Offset) + Then + encodeAddition(Addend);
}

UnwindTable::UnwindTable(const x86::ISA &X86, MachineFunction &MF)
    : X86(X86), MF(MF), HasCancelFrame(pushesCleanupHandler(MF.getFunction())),
      AtStart(MF.getNumBlockIDs(),
              {{numberOf(X86.RSP), WordSize, {}}, {}, {}}) {
  BitVector Seen(MF.getNumBlockIDs());
  Seen.set(MF.front().getNumber());
  SmallVector<const MachineBasicBlock *> Work = {&MF.front()};
  while (!Work.empty()) {
    const MachineBasicBlock &MBB = *Work.pop_back_val();
    Frame Current = AtStart[MBB.getNumber()];
    for (const MachineInstr &MI : MBB)
      if (MI.isCFIInstruction())
        apply(MI, Current);
    for (const MachineBasicBlock *Next : MBB.successors()) {
      if (Seen[Next->getNumber()])
        continue;
      Seen.set(Next->getNumber());
      AtStart[Next->getNumber()] = Current;
      Work.push_back(Next);
    }
  }
}

/// Returns false if \p MI says nothing about the frame's layout.
bool UnwindTable::apply(const MachineInstr &MI, Frame &To) const {
  const MCCFIInstruction &What =
      MF.getFrameInstructions()[MI.getOperand(0).getCFIIndex()];
  switch (What.getOperation()) {
  case MCCFIInstruction::OpDefCfa:
    To.Top = {What.getRegister(), What.getOffset(), {}};
    return true;
  case MCCFIInstruction::OpDefCfaRegister:
    To.Top.Register = What.getRegister();
    return true;
  case MCCFIInstruction::OpDefCfaOffset:
    To.Top.Offset = What.getOffset();
    return true;
  case MCCFIInstruction::OpAdjustCfaOffset:
    To.Top.Offset += What.getOffset();
    return true;
  case MCCFIInstruction::OpOffset:
    To.Saved[What.getRegister()] = What.getOffset();
    return true;
  case MCCFIInstruction::OpRestore:
    To.Saved.erase(What.getRegister());
    return true;
  // LLVM uses these two only around a push of the frame pointer.
  case MCCFIInstruction::OpRememberState:
    To.RememberedTop = To.Top;
    return true;
  case MCCFIInstruction::OpRestoreState:
    To.Top = To.RememberedTop.value_or(To.Top);
    return true;
  case MCCFIInstruction::OpEscape:
    break;
  default:
    return false;
  }

  // LLVM's own expressions all start with a register plus an offset.
  DataExtractor Escape(What.getValues(), /*IsLittleEndian=*/true, WordSize);
  uint64_t At = 0;
  uint8_t Kind = Escape.getU8(&At);
  if (Kind == DW_CFA_expression) {
    To.Saved[Escape.getULEB128(&At)] = What.getValues().str();
  } else if (Kind == DW_CFA_def_cfa_expression) {
    Escape.getULEB128(&At);
    To.Top.Register = Escape.getU8(&At) - DW_OP_breg0;
    To.Top.Offset = Escape.getSLEB128(&At);
    To.Top.Then = What.getValues().substr(At);
  }
  return Kind == DW_CFA_expression || Kind == DW_CFA_def_cfa_expression;
}

unsigned UnwindTable::numberOf(MCRegister Reg) const {
  return MF.getSubtarget().getRegisterInfo()->getDwarfRegNum(Reg,
                                                             /*isEH=*/true);
}

void UnwindTable::enterBlock(MachineBasicBlock &MBB) {
  Block = &MBB;
  Original = AtStart[MBB.getNumber()];
  HasSameRegisters = false;
}

void UnwindTable::consume(MachineInstr &MI) {
  if (!apply(MI, Original))
    return;
  HasSameRegisters = false;
  MI.eraseFromParent();
}

UnwindTable::Expression
UnwindTable::topOfFrame(const StackPointers &Now) const {
  if (Now.Offset)
    return {numberOf(Now.Data), WordSize - *Now.Offset - Now.Bias, {}};
  if (Original.Top.Register != numberOf(X86.RSP))
    return Original.Top;
  return {numberOf(Now.Data), Original.Top.Offset - Now.Bias,
          Original.Top.Then};
}

UnwindTable::Row UnwindTable::rowFor(const StackPointers &Now,
                                     const Expression &Top,
                                     bool HasFrame) const {
  Row Result;
  if (HasFrame)
    for (const auto &[Reg, Place] : Original.Saved)
      Result[Reg] = std::holds_alternative<std::string>(Place)
                        ? std::get<std::string>(Place)
                        : rule({DW_CFA_expression, Reg},
                               Top.encode(std::get<int64_t>(Place)));

  const unsigned R14 = numberOf(X86.R14), Return = numberOf(Now.Return);
  const Expression Anchored = {Return, 0, bytes({DW_OP_deref})};
  if (Now.IsAnchored && HasCancelFrame) {
    // Cancellation runs a cleanup handler once the CFA is above its jmp_buf's
    // stack pointer. So this frame's CFA lies on the data stack, and one more
    // frame leads back to the return stack.
    const unsigned RIP = numberOf(X86.RIP);
    Result[CFAColumn] =
        rule({DW_CFA_def_cfa_expression}, Top.encode(-WordSize));
    Result[RIP] = rule({DW_CFA_expression, RIP}, Anchored.encode(-WordSize));
    Result[R14] = rule({DW_CFA_val_expression, R14}, Anchored.encode());
    return Result;
  }
  if (Now.IsAnchored)
    Result[CFAColumn] =
        rule({DW_CFA_def_cfa_expression}, Anchored.encode(WordSize));
  else if (Now.Return != X86.RSP)
    Result[CFAColumn] = bytes({DW_CFA_def_cfa, Return, WordSize});
  if (!(Top == Expression{R14, 0, {}}))
    Result[R14] = rule({DW_CFA_val_expression, R14}, Top.encode());
  return Result;
}

void UnwindTable::change(Position Where, Row New, bool IsBody) {
  std::string Rules;
  if (New == Remembered && New != Described) {
    Rules = bytes({DW_CFA_restore_state});
    Remembered.reset();
  } else if (New != Described) {
    if (IsInBody && !IsBody && !Remembered) {
      Rules = bytes({DW_CFA_remember_state});
      Remembered = Described;
    }
    for (unsigned Column : make_first_range(Described))
      if (!New.count(Column))
        Rules += Column == CFAColumn
                     ? bytes({DW_CFA_def_cfa, numberOf(X86.RSP), WordSize})
                     : bytes({DW_CFA_restore | Column});
    for (const auto &[Column, Rule] : New)
      if (Described[Column] != Rule)
        Rules += Rule;
  }
  Described = std::move(New);
  IsInBody = IsBody;
  if (!Rules.empty())
    CFIInstBuilder(*Block, Where, MachineInstr::NoFlags).buildEscape(Rules);
}

void UnwindTable::describe(Position Where, const StackPointers &Now,
                           bool MayLag) {
  if (!MF.needsFrameMoves())
    return;
  Expression Top = topOfFrame(Now);
  auto NewBasis = std::tuple(Top, Now.Return, Now.IsAnchored);
  if (NewBasis == Basis && (HasSameRegisters || MayLag))
    return;
  Basis = std::move(NewBasis);
  HasSameRegisters = true;

  bool HasFrame =
      Now.Offset
          ? *Now.Offset != 0
          : !(Original.Top == Expression{numberOf(X86.RSP), WordSize, {}});
  bool IsBody =
      HasFrame && Now.Return == X86.RSP &&
      (Top.Register != numberOf(X86.R14) ||
       uint64_t(Top.Offset) == MF.getFrameInfo().getStackSize() + WordSize);
  change(Where, rowFor(Now, Top, HasFrame), IsBody);
}

void UnwindTable::describeAsEntry(MachineBasicBlock &MBB) {
  Block = &MBB;
  IsInBody = false;
  change(MBB.begin(), {}, /*IsBody=*/false);
}
