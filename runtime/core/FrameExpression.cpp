//===- FrameExpression.cpp - The expressions in frame rules ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The names of the constants are DWARF's.
//
//===----------------------------------------------------------------------===//

#include "core/DwarfReader.h"
#include "core/FrameRule.h"

namespace backstop {
namespace {
enum : uint8_t {
  DW_OP_deref = 0x06,
  DW_OP_const1s = 0x09,
  DW_OP_const4s = 0x0d,
  DW_OP_consts = 0x11,
  DW_OP_and = 0x1a,
  DW_OP_minus = 0x1c,
  DW_OP_plus = 0x22,
  DW_OP_plus_uconst = 0x23,
  DW_OP_shl = 0x24,
  DW_OP_shr = 0x25,
  DW_OP_ge = 0x2a,
  DW_OP_lit0 = 0x30,
  DW_OP_lit31 = 0x4f,
  DW_OP_breg0 = 0x70,
  DW_OP_breg16 = 0x80,
};
} // namespace

uintptr_t evaluate(uintptr_t Expression, const RegisterValues &Registers,
                   uintptr_t Cfa) {
  DwarfReader In{Expression};
  const uint64_t Length = In.readLeb();
  // The expressions that we follow need no deeper stack than this.
  uintptr_t Top = Cfa, Next = 0, Last = 0;
  auto Push = [&](uintptr_t Value) {
    Last = Next;
    Next = Top;
    Top = Value;
  };
  auto ReplaceTwo = [&](uintptr_t Value) {
    Next = Last;
    Top = Value;
  };
  for (const uintptr_t End = In.At + Length; In.Ok && In.At < End;) {
    uint8_t Opcode = In.read<uint8_t>();
    if (Opcode >= DW_OP_lit0 && Opcode <= DW_OP_lit31)
      Push(Opcode - DW_OP_lit0);
    else if (Opcode >= DW_OP_breg0 && Opcode <= DW_OP_breg16)
      Push(Registers[Opcode - DW_OP_breg0] + In.readLeb(/*IsSigned=*/true));
    else if (Opcode == DW_OP_const1s)
      Push(In.read<int8_t>());
    else if (Opcode == DW_OP_const4s)
      Push(In.read<int32_t>());
    else if (Opcode == DW_OP_consts)
      Push(In.readLeb(/*IsSigned=*/true));
    else if (Opcode == DW_OP_plus_uconst)
      Top += In.readLeb();
    else if (Opcode == DW_OP_minus)
      ReplaceTwo(Next - Top);
    else if (Opcode == DW_OP_plus)
      ReplaceTwo(Next + Top);
    else if (Opcode == DW_OP_shl)
      ReplaceTwo(Next << Top % 64);
    else if (Opcode == DW_OP_shr)
      ReplaceTwo(Next >> Top % 64);
    else if (Opcode == DW_OP_ge)
      ReplaceTwo(intptr_t(Next) >= intptr_t(Top));
    else if (Opcode == DW_OP_and)
      ReplaceTwo(Next & Top);
    else if (Opcode != DW_OP_deref || !peek(Top, Top))
      return 0;
  }
  return In.Ok ? Top : 0;
}

} // namespace backstop
