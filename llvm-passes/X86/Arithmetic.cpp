//===- Arithmetic.cpp - What an instruction computes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Arithmetic.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::x86;

std::optional<Address> x86::sumOf(const ISA &X86, const MachineInstr &MI) {
  unsigned Opcode = MI.getOpcode();
  auto Source = [&](unsigned I) { return MI.getOperand(I).getReg().asMCReg(); };
  if (Opcode == X86.LEA64r)
    return Address::of(MI, 1);
  if (Opcode == X86.MOV64rr)
    return Address{Source(1)};
  if (Opcode == X86.INC64r || Opcode == X86.DEC64r)
    return Address{Source(1), Opcode == X86.INC64r ? 1 : -1};
  if (Opcode == X86.ADD64rr)
    return Address{Source(1), 0, {}, Source(2)};
  if (Opcode == X86.ADD64ri32 && MI.getOperand(2).isImm())
    return Address{Source(1), MI.getOperand(2).getImm()};
  if (Opcode == X86.SUB64ri32 && MI.getOperand(2).isImm())
    return Address{Source(1), -MI.getOperand(2).getImm()};
  // Code that is not position-independent takes addresses as immediates.
  if (is_contained({X86.MOV32ri, X86.MOV64ri32, X86.MOV64ri}, Opcode) &&
      MI.getOperand(1).isGlobal()) {
    const MachineOperand &Symbol = MI.getOperand(1);
    return Address{{}, Symbol.getOffset(), {}, {}, 1, &Symbol};
  }
  return std::nullopt;
}

std::optional<Address> x86::addressBefore(const ISA &X86,
                                          const MachineInstr &MI, Address A) {
  const TargetRegisterInfo *TRI = MI.getMF()->getSubtarget().getRegisterInfo();
  auto Changes = [&](MCRegister Reg) {
    return Reg && MI.modifiesRegister(Reg, TRI);
  };
  if (!Changes(A.Base) && !Changes(A.Index))
    return A;
  std::optional<Address> Sum = sumOf(X86, MI);
  if (!Sum || !Sum->Base || !Sum->isBasePlusOffset() || Sum->Base == X86.RSP ||
      (A.Symbol && (!A.Symbol->isGlobal() || A.Symbol->getTargetFlags())))
    return std::nullopt;
  MCRegister Result = MI.getOperand(0).getReg();
  A.Offset += Sum->Offset * A.weightOf(Result);
  // A symbol's address must still fit beside the offset.
  if (!isIntN(A.Symbol ? 21 : 31, A.Offset))
    return std::nullopt;
  return A.replacing(Result, Sum->Base);
}

enum class ResultRanges::Operation : uint8_t {
  /// May leave the register as it was.
  Unreliable,
  Other,
  Constant,
  Copy,
  Clear,
  ZeroExtend8,
  ZeroExtend16,
  SignExtend8,
  SignExtend16,
  SignExtend32,
  And,
  ShiftRight,
  ShiftLeft,
  Add,
  AddConstant,
  Increment,
  Sum,
  CountBits,
};
using Operation = ResultRanges::Operation;

static Operation classify(StringRef Name) {
  return StringSwitch<Operation>(Name)
      .Cases({"MOV32ri", "MOV64ri32"}, Operation::Constant)
      .Case("MOV32rr", Operation::Copy)
      .Case("XOR32rr", Operation::Clear)
      .StartsWith("MOVZX32rr8", Operation::ZeroExtend8)
      .StartsWith("MOVZX32rm8", Operation::ZeroExtend8)
      .Cases({"MOVZX32rr16", "MOVZX32rm16"}, Operation::ZeroExtend16)
      .Cases({"MOVSX64rr8", "MOVSX64rm8"}, Operation::SignExtend8)
      .Cases({"MOVSX64rr16", "MOVSX64rm16"}, Operation::SignExtend16)
      .Case("MOVSX64rr32", Operation::SignExtend32)
      .Cases({"AND32ri", "AND64ri32"}, Operation::And)
      .Cases({"SHR32ri", "SHR64ri"}, Operation::ShiftRight)
      .Cases({"SHL32ri", "SHL64ri"}, Operation::ShiftLeft)
      .Case("ADD32rr", Operation::Add)
      .Case("ADD32ri", Operation::AddConstant)
      .Case("INC32r", Operation::Increment)
      .Case("LEA64_32r", Operation::Sum)
      .StartsWith("POPCNT", Operation::CountBits)
      // Older processors run the last two as the first.
      .StartsWith("BS", Operation::Unreliable)
      .StartsWith("TZCNT", Operation::Unreliable)
      .StartsWith("LZCNT", Operation::Unreliable)
      .Default(Operation::Other);
}

/// The exact result of \p What, before it is cut to the operands' size.
static std::optional<Interval>
compute(Operation What, const MachineInstr &MI, unsigned Bits,
        function_ref<std::optional<Interval>(unsigned)> Input) {
  auto Immediate = [&](unsigned I) -> std::optional<int64_t> {
    const MachineOperand &MO = MI.getOperand(I);
    return MO.isImm() ? std::optional(MO.getImm()) : std::nullopt;
  };
  auto Add = [](std::optional<Interval> A, std::optional<Interval> B) {
    return A && B ? std::optional(*A + *B) : std::nullopt;
  };
  auto Point = [](std::optional<int64_t> Value) {
    return Value ? std::optional(Interval{*Value, *Value}) : std::nullopt;
  };
  switch (What) {
  case Operation::Unreliable:
  case Operation::Other:
    return std::nullopt;
  case Operation::Constant:
    return Point(Immediate(1));
  case Operation::Copy:
    return Input(1);
  case Operation::Clear:
    if (MI.getOperand(1).getReg() != MI.getOperand(2).getReg())
      return std::nullopt;
    return Interval{0, 0};
  case Operation::ZeroExtend8:
    return Interval{0, UINT8_MAX};
  case Operation::ZeroExtend16:
    return Interval{0, UINT16_MAX};
  case Operation::SignExtend8:
    return Interval{INT8_MIN, INT8_MAX};
  case Operation::SignExtend16:
    return Interval{INT16_MIN, INT16_MAX};
  case Operation::SignExtend32:
    if (auto Value = Input(1); Value && Value->High <= INT32_MAX)
      return Value;
    return std::nullopt;
  case Operation::And:
    if (auto Mask = Immediate(2); Mask && *Mask >= 0)
      return Interval{0, *Mask};
    if (auto Value = Input(1))
      return Interval{0, Value->High};
    return std::nullopt;
  case Operation::ShiftRight: {
    unsigned Amount = MI.getOperand(2).getImm() & (Bits - 1);
    if (auto Value = Input(1))
      return Interval{Value->Low >> Amount, Value->High >> Amount};
    if (Amount < 32)
      return std::nullopt;
    return Interval{0, int64_t(UINT64_MAX >> Amount)};
  }
  case Operation::ShiftLeft: {
    unsigned Amount = MI.getOperand(2).getImm() & (Bits - 1);
    if (auto Value = Input(1); Value && Amount <= 12)
      return *Value * (int64_t(1) << Amount);
    return std::nullopt;
  }
  case Operation::Add:
    return Add(Input(1), Input(2));
  case Operation::AddConstant:
    return Add(Input(1), Point(Immediate(2)));
  case Operation::Increment:
    return Add(Input(1), Point(1));
  case Operation::Sum: {
    std::optional<Interval> Scaled = Input(1 + Index);
    if (Scaled)
      Scaled = *Scaled * MI.getOperand(1 + Scale).getImm();
    return Add(Add(Input(1 + Base), Scaled), Point(Immediate(1 + Disp)));
  }
  case Operation::CountBits:
    return Interval{0, Bits};
  }
  llvm_unreachable("unknown operation");
}

std::optional<Interval> ResultRanges::of(const MachineInstr &MI,
                                         Lookup RangeOf) {
  // Only a real instruction's write to 32 bits clears the other 32.
  if (ISA::isPseudo(MI) || MI.hasUnmodeledSideEffects() ||
      MI.getNumExplicitDefs() != 1)
    return std::nullopt;
  MCRegister Result = MI.getOperand(0).getReg();
  unsigned Bits = X86.bytesOf(Result) * 8;
  if (!X86.wholeOf(Result) || Bits < 32)
    return std::nullopt;

  const TargetInstrInfo &TII = *MI.getMF()->getSubtarget().getInstrInfo();
  Operations.resize(TII.getNumOpcodes());
  std::optional<Operation> &What = Operations[MI.getOpcode()];
  if (!What)
    What = classify(TII.getName(MI.getOpcode()));
  if (*What == Operation::Unreliable)
    return std::nullopt;

  // An operand's value as an unsigned number of its own size.
  auto Input = [&](unsigned I) -> std::optional<Interval> {
    MCRegister Reg = MI.getOperand(I).getReg();
    if (!Reg)
      return Interval{0, 0};
    std::optional<Interval> Whole = RangeOf(X86.wholeOf(Reg));
    if (X86.bytesOf(Reg) == 4)
      return Whole && Unsigned32.contains(*Whole) ? *Whole : Unsigned32;
    return Whole && Whole->Low >= 0 ? Whole : std::nullopt;
  };
  std::optional<Interval> Exact = compute(*What, MI, Bits, Input);
  if (Bits == 32)
    return Exact && Unsigned32.contains(*Exact) ? *Exact : Unsigned32;
  return Exact && Exact->isTame() ? Exact : std::nullopt;
}
