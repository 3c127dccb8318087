//===- SafeIntervals.h - Addresses outside a guarded region -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The abstract state for range checks. A *safe interval* of a sum of registers
// holds offsets at which that sum is known to lie outside the guarded region.
// Checks establish such intervals, arithmetic shifts and narrows them, and each
// access must lie in one.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_SAFEINTERVALS_H
#define BACKSTOP_VERIFY_SAFEINTERVALS_H

#include "Instruction.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <optional>

namespace backstop::verify {

/// An interval that includes both of its ends.
struct Interval {
  int64_t Low = 0, High = 0;

  /// This is far enough from overflow for all the arithmetic that is done on
  /// it.
  static constexpr int64_t Limit = int64_t(1) << 48;

  bool operator==(Interval I) const { return Low == I.Low && High == I.High; }
  bool empty() const { return Low > High; }
  bool contains(Interval I) const { return Low <= I.Low && I.High <= High; }
  bool overlaps(Interval I) const { return Low <= I.High && I.Low <= High; }
  bool isSmall() const { return Interval{-Limit, Limit}.contains(*this); }
  Interval operator+(Interval I) const { return {Low + I.Low, High + I.High}; }
  Interval operator-() const { return {-High, -Low}; }
  /// \p Factor is not negative.
  Interval operator*(int64_t Factor) const {
    return {Low * Factor, High * Factor};
  }
};

constexpr Interval Unsigned32 = {0, UINT32_MAX};

/// Where a check keeps the value of \p R while it borrows that register.
constexpr Register spilled(Register R) { return Register(R + NumRegisters); }
constexpr unsigned NumVariables = 2 * NumRegisters;

/// The part of an address that is not constant.
struct Sum {
  struct Term {
    Register Reg = NoRegister;
    uint8_t Weight = 0;
  };
  /// The terms are in the order of their registers, which differ.
  std::array<Term, 2> Terms;
  SegmentBase Segment = SegmentBase::None;

  Sum(Term A, Term B, SegmentBase Segment);
  Sum(const Address &A) : Sum({A.Base, 1}, {A.Index, A.Scale}, A.Segment) {}
  Sum(Register R) : Sum({R, 1}, {}, SegmentBase::None) {}

  bool operator==(const Sum &Other) const;
  int64_t weightOf(Register R) const;
  Sum replacing(Register Old, Register New) const;
};

/// What holds of a module, whatever its registers do.
struct Surroundings {
  /// These registers always point near a stack.
  RegisterSet StackPointers;
  /// The safe interval of a number that lies in an interval, if it has one.
  llvm::function_ref<std::optional<Interval>(Interval)> SafeOffsetsOfNumber;
};

class SafeIntervals {
public:
  /// The safe interval around an address that was accessed without a fault.
  static const Interval Gap;

  explicit SafeIntervals(const Surroundings &Around) : Around(&Around) {}

  bool covers(const Sum &S, int64_t Offset) const;
  /// Notes \p Offsets around the address \p S plus \p Offset.
  void markSafe(const Sum &S, int64_t Offset, Interval Offsets);
  /// Notes for \p S as a whole what follows from its terms, for an access at
  /// \p Offset.
  void remember(const Sum &S, int64_t Offset);

  std::optional<Interval> valueOf(Register R) const {
    return R == NoRegister ? Interval() : Values[R];
  }
  /// Sets \p R to \p S plus \p Offset.
  void assign(Register R, const Sum &S, int64_t Offset);
  /// Sets \p R to something else, of which only \p Value may be known.
  void assignNumber(Register R, std::optional<Interval> Value);
  void swap(Register A, Register B);

  /// Keeps what also holds in \p Other; see Dataflow.h.
  bool meet(const SafeIntervals &Other, unsigned Round);

private:
  struct Fact {
    Sum Of;
    Interval Offsets;
    /// Roughly the offset of the last access.
    int64_t Focus = 0;
  };
  using Intervals = llvm::SmallVector<Interval, 2>;

  std::optional<Interval> valueOf(Sum::Term T) const;
  std::optional<Interval> valueOf(const Sum &S) const;
  /// Returns the safe intervals of \p S, which are disjoint and ascend.
  Intervals safeOffsetsOf(const Sum &S) const;
  void add(Fact New);
  bool meetValues(const SafeIntervals &Other, unsigned Round);

  const Surroundings *Around;
  std::array<std::optional<Interval>, NumVariables> Values;
  llvm::SmallVector<Fact, 0> Facts;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_SAFEINTERVALS_H
