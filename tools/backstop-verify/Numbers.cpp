//===- Numbers.cpp - Bound the results of arithmetic ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"

using namespace backstop::verify;
using Bounds = std::optional<Interval>;

static Interval unsignedOf(unsigned Bytes) {
  return {0, (int64_t(1) << 8 * Bytes) - 1};
}

static Bounds add(Bounds A, Bounds B) {
  return A && B ? Bounds(*A + *B) : std::nullopt;
}

/// The exact result, before it is cut to the operands' size.
static Bounds compute(const Instruction &I, const SafeIntervals &Known) {
  auto Unsigned = [&](Register R, unsigned Bytes) -> Bounds {
    Bounds Whole = Known.valueOf(R);
    if (Bytes == 8)
      return Whole && Whole->Low >= 0 ? Whole : std::nullopt;
    // A byte may be one such as ah.
    return Bytes > 1 && Whole && unsignedOf(Bytes).contains(*Whole)
               ? *Whole
               : unsignedOf(Bytes);
  };
  bool IsImmediate = I.From.Kind == Operand::Immediate;
  Bounds Old = Unsigned(I.To.Reg, I.Width), Source;
  if (IsImmediate)
    Source = {I.Immediate, I.Immediate};
  else if (I.From.Reg != NoRegister)
    Source = Unsigned(I.From.Reg, I.SourceWidth);
  else if (I.SourceWidth < 8)
    Source = unsignedOf(I.SourceWidth);
  unsigned Shift = I.Immediate & (8 * I.Width - 1);

  switch (I.Op) {
  case Operation::Move:
  case Operation::ZeroExtend:
    return Source;
  case Operation::SignExtend: {
    int64_t Most = unsignedOf(I.SourceWidth).High / 2;
    return Source && Source->High <= Most ? *Source : Interval{-Most - 1, Most};
  }
  case Operation::Xor:
    return I.From.Reg == I.To.Reg ? Bounds(Interval()) : std::nullopt;
  case Operation::And:
    if (Source && Source->Low >= 0)
      return Interval{0, std::min(Source->High, Old ? Old->High : INT64_MAX)};
    return Old ? Bounds({0, Old->High}) : std::nullopt;
  case Operation::ShiftRight:
    if (IsImmediate && Old)
      return Interval{Old->Low >> Shift, Old->High >> Shift};
    return IsImmediate && Shift ? Bounds({0, int64_t(UINT64_MAX >> Shift)})
                                : std::nullopt;
  case Operation::ShiftLeft:
    return IsImmediate && Old && Shift <= 12
               ? Bounds(*Old * (int64_t(1) << Shift))
               : std::nullopt;
  case Operation::Add:
    return add(Old, Source);
  case Operation::Subtract:
    return add(Old, Source ? Bounds(-*Source) : std::nullopt);
  case Operation::LoadAddress: {
    // Only the low halves count towards a result of 32 bits.
    const Address &A = I.Memory;
    Bounds Index = Unsigned(A.Index, I.Width);
    if (!Index || A.IsInImage)
      return std::nullopt;
    return add(Unsigned(A.Base, I.Width),
               *Index * A.Scale + Interval{A.Offset, A.Offset});
  }
  case Operation::CountBits:
    return Interval{0, 8 * I.Width};
  default:
    return std::nullopt;
  }
}

Bounds backstop::verify::boundResult(const Instruction &I,
                                     const SafeIntervals &Known) {
  if (I.Width < 4 || I.Op < Operation::Move)
    return std::nullopt;
  Bounds Exact = compute(I, Known);
  if (I.Width == 4)
    return Exact && Unsigned32.contains(*Exact) ? *Exact : Unsigned32;
  return Exact;
}
