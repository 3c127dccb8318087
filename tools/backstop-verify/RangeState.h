//===- RangeState.h - What is known between range checks --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Adds to the safe intervals what it takes to follow a check through its
// instructions: the sum that each register holds, the registers that are
// spilled, and the comparison that awaits its branch.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_RANGESTATE_H
#define BACKSTOP_VERIFY_RANGESTATE_H

#include "SafeIntervals.h"

namespace backstop::verify {

/// A value in terms of registers.
struct Formula {
  Sum Terms;
  int64_t Offset = 0;

  bool operator==(const Formula &F) const {
    return Terms == F.Terms && Offset == F.Offset;
  }
};

/// The formulas beyond the registers' own: two for what was last compared.
enum : unsigned { Compared = NumRegisters, ComparedSource, NumFormulas };

struct PendingCheck {
  /// The register from which the start of the region has been subtracted.
  Register Shifted = NoRegister;
  uint64_t Start = 0;
  /// If the flags meet this condition, what was compared has this safe
  /// interval.
  Condition Passes = Condition::None;
  Interval Offsets;
  /// The segment that the interval holds for.
  SegmentBase Segment = SegmentBase::None;

  bool operator==(const PendingCheck &T) const {
    return Shifted == T.Shifted && Start == T.Start && Passes == T.Passes &&
           Offsets == T.Offsets && Segment == T.Segment;
  }
};

/// A value that is settled at load time or at start-up.
struct Constant {
  uint64_t Address;
  /// Whether the value is the word at that address, and not the address.
  bool IsWordThere;

  bool operator==(const Constant &C) const {
    return Address == C.Address && IsWordThere == C.IsWordThere;
  }
};

struct RangeState {
  explicit RangeState(const Surroundings &Around) : Safe(Around) {}

  void forget(Register R);
  void assign(Register R, Formula Value);
  /// With \p Segment, the formula is taken for an offset from that base.
  void markSafe(unsigned Which, Interval Offsets,
                SegmentBase Segment = SegmentBase::None);
  void swap(Register A, Register B);
  void reload(Register R);
  bool meet(const RangeState &Other, unsigned Round);

  SafeIntervals Safe;
  std::array<std::optional<Formula>, NumFormulas> Equals;
  /// How far each register lies from an address that is settled at load time.
  std::array<std::optional<int64_t>, NumVariables> FromFixed;
  /// What each holds, if a check could compare with that.
  std::array<std::optional<Constant>, NumVariables> Constants;
  /// Where each is spilled, relative to the data stack's pointer.
  std::array<std::optional<int64_t>, NumRegisters> SpillSlots;
  PendingCheck Pending;
  bool IsToggled = false;
  bool IsStackChecked = true;
};

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_RANGESTATE_H
