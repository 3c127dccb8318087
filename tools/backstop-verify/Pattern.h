//===- Pattern.h - Match decoded instructions -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Describes instructions by their operation and operands, in the order of AT&T
// syntax. The few that Instruction does not model are described by their bytes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_PATTERN_H
#define BACKSTOP_VERIFY_PATTERN_H

#include "Binary.h"
#include "Instruction.h"

namespace backstop::verify {

/// Describes an operand. The default matches any.
struct OperandPattern {
  OperandPattern() = default;
  OperandPattern(Register R) : Wanted{Operand::InRegister, R} {}

  bool matches(const Instruction &I, Operand Found) const;

  /// Without a register, this matches any operand of its kind.
  Operand Wanted;
  Address Memory;
  std::optional<int64_t> Immediate;
};

OperandPattern anyRegister();
/// Matches an immediate, or the target of a direct jump.
OperandPattern imm(std::optional<int64_t> Value = std::nullopt);
OperandPattern mem(int64_t Offset, Register Base,
                   SegmentBase Segment = SegmentBase::None);
/// Matches any address that is relative to rip.
OperandPattern global();

/// Describes an instruction. The default matches any.
struct Pattern {
  /// Matches \p Op on 64 bits.
  static Pattern of(Operation Op, OperandPattern From = {},
                    OperandPattern To = {}) {
    return {Op, 8, From, To};
  }
  static Pattern testByte(OperandPattern From, OperandPattern To) {
    return {Operation::Test, 1, From, To};
  }
  static Pattern branch(Condition When) {
    return {Operation::Branch, 8, {}, {}, When};
  }
  static Pattern encoded(llvm::StringRef Bytes) {
    Pattern Result;
    Result.Bytes = Bytes;
    return Result;
  }

  bool matches(const Binary &File, const Instruction &I) const;

  std::optional<Operation> Op = std::nullopt;
  /// The size of the operands, in bytes.
  uint8_t Width = 0;
  OperandPattern From = {}, To = {};
  Condition When = Condition::None;
  llvm::StringRef Bytes = {};
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_PATTERN_H
