//===- Pattern.cpp - Match decoded instructions ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pattern.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace backstop::verify;

OperandPattern backstop::verify::anyRegister() { return NoRegister; }

OperandPattern backstop::verify::imm(std::optional<int64_t> Value) {
  OperandPattern Result;
  Result.Wanted.Kind = Operand::Immediate;
  Result.Immediate = Value;
  return Result;
}

OperandPattern backstop::verify::mem(int64_t Offset, Register Base,
                                     SegmentBase Segment) {
  OperandPattern Result;
  Result.Wanted.Kind = Operand::InMemory;
  Result.Memory.Base = Base;
  Result.Memory.Offset = Offset;
  Result.Memory.Segment = Segment;
  return Result;
}

OperandPattern backstop::verify::global() {
  OperandPattern Result = mem(0, NoRegister);
  Result.Memory.IsInImage = true;
  return Result;
}

bool OperandPattern::matches(const Instruction &I, Operand Found) const {
  if (Wanted.Kind == Operand::None)
    return true;
  if (Found.Kind != Wanted.Kind)
    return false;
  if (Found.Kind == Operand::InRegister)
    return Found.Reg != NoRegister &&
           (Wanted.Reg == NoRegister || Found.Reg == Wanted.Reg);
  if (Found.Kind == Operand::Immediate)
    return !Immediate || I.Immediate == *Immediate;
  const Address &A = I.Memory;
  return I.Kind != Access::Irregular && A.Base == Memory.Base &&
         A.Index == NoRegister && A.Segment == Memory.Segment &&
         A.IsInImage == Memory.IsInImage &&
         (A.IsInImage || A.Offset == Memory.Offset);
}

bool Pattern::matches(const Binary &File, const Instruction &I) const {
  if (!Bytes.empty())
    return toStringRef(File.bytesAt(I.At).take_front(I.Size)) == Bytes;
  return !Op || (I.Op == *Op && I.Width == Width && I.When == When &&
                 From.matches(I, I.From) && To.matches(I, I.To));
}
