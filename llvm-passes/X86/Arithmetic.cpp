//===- Arithmetic.cpp - What an instruction computes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Arithmetic.h"
#include "llvm/CodeGen/MachineFunction.h"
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

/// Returns the exact result of \p MI, before it is cut to the operands' size.
static std::optional<Interval>
compute(const ISA &X86, const MachineInstr &MI, unsigned Bits,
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
  if (X86.isIn(Family::Constant, MI))
    return Point(Immediate(1));
  if (X86.isIn(Family::Copy, MI))
    return Input(1);
  if (X86.isIn(Family::Xor, MI)) {
    if (MI.getOperand(1).getReg() != MI.getOperand(2).getReg())
      return std::nullopt;
    return Interval{0, 0};
  }
  if (X86.isIn(Family::ZeroExtend8, MI))
    return Interval{0, UINT8_MAX};
  if (X86.isIn(Family::ZeroExtend16, MI))
    return Interval{0, UINT16_MAX};
  if (X86.isIn(Family::SignExtend8, MI))
    return Interval{INT8_MIN, INT8_MAX};
  if (X86.isIn(Family::SignExtend16, MI))
    return Interval{INT16_MIN, INT16_MAX};
  if (X86.isIn(Family::SignExtend32, MI)) {
    if (auto Value = Input(1); Value && Value->High <= INT32_MAX)
      return Value;
    return std::nullopt;
  }
  if (X86.isIn(Family::AndConstant, MI)) {
    if (auto Mask = Immediate(2); Mask && *Mask >= 0)
      return Interval{0, *Mask};
    if (auto Value = Input(1))
      return Interval{0, Value->High};
    return std::nullopt;
  }
  if (X86.isIn(Family::ShiftRight, MI)) {
    unsigned Amount = MI.getOperand(2).getImm() & (Bits - 1);
    if (auto Value = Input(1))
      return Interval{Value->Low >> Amount, Value->High >> Amount};
    if (Amount < 32)
      return std::nullopt;
    return Interval{0, int64_t(UINT64_MAX >> Amount)};
  }
  if (X86.isIn(Family::ShiftLeft, MI)) {
    unsigned Amount = MI.getOperand(2).getImm() & (Bits - 1);
    if (auto Value = Input(1); Value && Amount <= 12)
      return *Value * (int64_t(1) << Amount);
    return std::nullopt;
  }
  if (X86.isIn(Family::Add, MI))
    return Add(Input(1), Input(2));
  if (X86.isIn(Family::AddConstant, MI))
    return Add(Input(1), Point(Immediate(2)));
  if (X86.isIn(Family::Increment, MI))
    return Add(Input(1), Point(1));
  if (X86.isIn(Family::ScaledSum, MI)) {
    std::optional<Interval> Scaled = Input(1 + Index);
    if (Scaled)
      Scaled = *Scaled * MI.getOperand(1 + Scale).getImm();
    return Add(Add(Input(1 + Base), Scaled), Point(Immediate(1 + Disp)));
  }
  if (X86.isIn(Family::CountBits, MI))
    return Interval{0, Bits};
  return std::nullopt;
}

std::optional<Interval> x86::rangeOfResult(const ISA &X86,
                                           const MachineInstr &MI,
                                           RangeLookup RangeOf) {
  // Only a real instruction's write to 32 bits clears the other 32.
  if (ISA::isPseudo(MI) || MI.hasUnmodeledSideEffects() ||
      MI.getNumExplicitDefs() != 1)
    return std::nullopt;
  MCRegister Result = MI.getOperand(0).getReg();
  unsigned Bits = X86.bytesOf(Result) * 8;
  if (!X86.wholeOf(Result) || Bits < 32 || X86.isIn(Family::MayKeepResult, MI))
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
  std::optional<Interval> Exact = compute(X86, MI, Bits, Input);
  if (Bits == 32)
    return Exact && Unsigned32.contains(*Exact) ? *Exact : Unsigned32;
  return Exact && Exact->isWithinLimit() ? Exact : std::nullopt;
}
