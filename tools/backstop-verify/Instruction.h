//===- Instruction.h - A decoded instruction --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The checks follow a few kinds of instruction closely. Of the others they know
// only the registers and the memory that are touched.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_INSTRUCTION_H
#define BACKSTOP_VERIFY_INSTRUCTION_H

#include <cstdint>

namespace backstop::verify {

/// The general registers. A part of one counts as the whole.
enum Register : uint8_t {
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  NumRegisters,
  NoRegister = 0xff
};

using RegisterSet = uint16_t;
constexpr RegisterSet setOf(Register R) {
  return R < NumRegisters ? 1U << R : 0;
}
constexpr RegisterSet CallerSaved = setOf(RAX) | setOf(RCX) | setOf(RDX) |
                                    setOf(RSI) | setOf(RDI) | setOf(R8) |
                                    setOf(R9) | setOf(R10) | setOf(R11);

enum class SegmentBase : uint8_t { None, FS, GS };

struct Address {
  Register Base = NoRegister;
  Register Index = NoRegister;
  uint8_t Scale = 1;
  SegmentBase Segment = SegmentBase::None;
  /// Whether it was relative to rip. The offset is then the link's address.
  bool IsInImage = false;
  int64_t Offset = 0;

  bool hasRegisters() const {
    return Base != NoRegister || Index != NoRegister;
  }
  /// Whether it is \p R plus the offset.
  bool isNear(Register R) const {
    return Base == R && Index == NoRegister && Segment == SegmentBase::None;
  }
  bool is(Register R, int64_t Distance) const {
    return isNear(R) && Offset == Distance;
  }
};

/// The values are the processor's encoding, in which the lowest bit negates.
enum class Condition : uint8_t {
  Below = 2,
  AboveOrEqual,
  Equal,
  NotEqual,
  BelowOrEqual,
  Above,
  Less = 12,
  GreaterOrEqual,
  None = 16
};

enum class Operation : uint8_t {
  Other,
  Invalid,
  Nop,
  EndBranch,
  Breakpoint,
  Trap,
  Call,
  Jump,
  Branch,
  Return,
  Push,
  Pop,
  Leave,
  Move,
  MoveIf,
  Exchange,
  ZeroExtend,
  SignExtend,
  LoadAddress,
  Add,
  Subtract,
  And,
  Xor,
  ShiftLeft,
  ShiftRight,
  RotateRight,
  ChangeBit,
  CountBits,
  Compare,
  Test,
};

struct Operand {
  enum : uint8_t { None, InRegister, InMemory, Immediate } Kind = None;
  Register Reg = NoRegister;
};

enum class Access : uint8_t {
  None,
  /// Faults if the first byte cannot be accessed.
  Certain,
  Masked,
  /// An address for each lane of a vector.
  Lanes,
  /// An access that the member Memory does not describe.
  Irregular,
};

struct Instruction {
  uint64_t At = 0;
  uint8_t Size = 1;
  Operation Op = Operation::Invalid;
  /// The operands' sizes in bytes. They differ only for an extension.
  uint8_t Width = 0, SourceWidth = 0;
  /// A comparison subtracts From from To. The target of a call or a jump, and
  /// the operand of a push, are in From.
  Operand To, From;
  Condition When = Condition::None;
  /// The immediate operand, or the target of a direct call or jump.
  int64_t Immediate = 0;

  Address Memory;
  Access Kind = Access::None;
  bool Loads = false, Stores = false;
  /// The size of the access in bytes, or zero if it is not known.
  uint8_t AccessSize = 0;
  /// The registers that a string instruction, or its like, reads and writes
  /// through.
  RegisterSet LoadsThrough = 0, StoresThrough = 0;
  bool IsSystemCall = false;

  RegisterSet Names = 0, Writes = 0;
  /// The registers in Writes whose upper half the instruction clears.
  RegisterSet Narrows = 0;
  bool WritesFlags = false;

  uint64_t end() const { return At + Size; }
  /// Whether it is \p What, on 64 bits.
  bool is(Operation What) const { return Op == What && Width == 8; }
  bool isPadding() const {
    return Op == Operation::Nop || Op == Operation::Breakpoint;
  }
  bool isJump() const {
    return Op == Operation::Jump || Op == Operation::Branch;
  }
  bool isDirect() const {
    return (isJump() || Op == Operation::Call) &&
           From.Kind == Operand::Immediate;
  }
  bool exchanges(Register A, Register B) const {
    return is(Operation::Exchange) && Writes == (setOf(A) | setOf(B));
  }
  bool isToggle() const { return exchanges(RSP, R14); }
  /// Whether it overwrites the address that the last call has left.
  bool isWipe() const {
    return is(Operation::Move) && From.Reg == RSP && Stores &&
           Memory.is(RSP, -8);
  }
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_INSTRUCTION_H
