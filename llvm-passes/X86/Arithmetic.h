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
  bool isTame() const { return Low >= -Limit && High <= Limit; }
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
  /// \p Factor is small and not negative.
  Interval operator*(int64_t Factor) const {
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

/// Bounds the 64-bit values of other results.
class ResultRanges {
public:
  explicit ResultRanges(const ISA &X86) : X86(X86) {}

  using Lookup = llvm::function_ref<std::optional<Interval>(llvm::MCRegister)>;
  /// The range of the whole register that \p MI's first operand is part of,
  /// where \p RangeOf gives those of the whole registers before it.
  std::optional<Interval> of(const llvm::MachineInstr &MI, Lookup RangeOf);

  enum class Operation : uint8_t;

private:
  const ISA &X86;
  /// By opcode, filled on demand.
  std::vector<std::optional<Operation>> Operations;
};

} // namespace backstop::x86

#endif // BACKSTOP_X86_ARITHMETIC_H
