//===- Arithmetic.h - What an instruction computes ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Recognises the integer instructions from which addresses are made.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_X86_ARITHMETIC_H
#define BACKSTOP_X86_ARITHMETIC_H

#include "X86/Address.h"
#include "X86/ISA.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <algorithm>
#include <optional>

namespace backstop::x86 {

/// A closed interval. The ends stay far enough from the type's to be added up.
struct Interval {
  int64_t Low = 0;
  int64_t High = 0;

  static constexpr int64_t Limit = int64_t(1) << 48;
  bool isWithinLimit() const { return Low >= -Limit && High <= Limit; }
  int64_t width() const { return High - Low; }
  bool contains(Interval Other) const {
    return Low <= Other.Low && Other.High <= High;
  }
  Interval hull(Interval Other) const {
    return {std::min(Low, Other.Low), std::max(High, Other.High)};
  }
  Interval operator+(Interval Other) const {
    return {Low + Other.Low, High + Other.High};
  }
  Interval operator+(int64_t Step) const { return {Low + Step, High + Step}; }
  Interval operator-() const { return {-High, -Low}; }
  /// \p Factor must be small enough for the ends not to overflow.
  Interval operator*(int64_t Factor) const {
    assert(Factor >= 0 && "a negative factor would swap the ends");
    return {Low * Factor, High * Factor};
  }
};

inline constexpr Interval Unsigned32 = {0, UINT32_MAX};

/// The value that \p MI gives its first operand, if that is a 64-bit sum of
/// registers, a symbol and a constant.
std::optional<Address> sumOf(const ISA &X86, const llvm::MachineInstr &MI);

/// \p A, which holds after \p MI, in terms of the registers before it.
std::optional<Address> addressBefore(const ISA &X86,
                                     const llvm::MachineInstr &MI, Address A);

using RangeLookup =
    llvm::function_ref<std::optional<Interval>(llvm::MCRegister)>;

/// Returns the range of the 64-bit register that \p MI's first operand is part
/// of. \p RangeOf gives the ranges of the 64-bit registers before \p MI.
std::optional<Interval> rangeOfResult(const ISA &X86,
                                      const llvm::MachineInstr &MI,
                                      RangeLookup RangeOf);

} // namespace backstop::x86

#endif // BACKSTOP_X86_ARITHMETIC_H
