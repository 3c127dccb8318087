//===- Address.cpp - A memory reference -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86/Address.h"
#include "X86/ISA.h"
#include "llvm/CodeGen/MachineInstr.h"

using namespace llvm;
using namespace backstop;
using namespace backstop::x86;

Address Address::of(const MachineInstr &MI, unsigned First) {
  Address Result = {MI.getOperand(First + x86::Base).getReg()};
  Result.Segment = MI.getOperand(First + x86::Segment).getReg();
  Result.Index = MI.getOperand(First + x86::Index).getReg();
  if (Result.Index)
    Result.Scale = MI.getOperand(First + x86::Scale).getImm();
  const MachineOperand &Displacement = MI.getOperand(First + Disp);
  if (Displacement.isImm()) {
    Result.Offset = Displacement.getImm();
  } else {
    Result.Symbol = &Displacement;
    Result.Offset = Displacement.isJTI() || Displacement.isMBB()
                        ? 0
                        : Displacement.getOffset();
  }
  return Result;
}

Address Address::replacing(MCRegister Old, MCRegister New) const {
  Address Result = *this;
  if (Base == Old)
    Result.Base = New;
  if (Index == Old)
    Result.Index = New;
  return Result;
}

static bool isSameSymbol(const MachineOperand *A, const MachineOperand *B) {
  if (!A || !B)
    return A == B;
  if (A->isGlobal() && B->isGlobal())
    return A->getGlobal() == B->getGlobal() &&
           A->getTargetFlags() == B->getTargetFlags();
  return A->isIdenticalTo(*B);
}

bool Address::hasSameTerms(const Address &Other) const {
  bool SameRegisters =
      (Base == Other.Base && Index == Other.Index) ||
      (Scale == 1 && Base == Other.Index && Index == Other.Base);
  return SameRegisters && Scale == Other.Scale && Segment == Other.Segment &&
         isSameSymbol(Symbol, Other.Symbol);
}
