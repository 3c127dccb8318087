//===- Range.h - A range of addresses ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_BASE_RANGE_H
#define BACKSTOP_BASE_RANGE_H

#include "base/Base.h"

namespace backstop {

/// The addresses from Start up to but not including End.
struct Range {
  uintptr_t Start, End;

  constexpr bool empty() const { return Start >= End; }
  constexpr uintptr_t size() const { return End - Start; }
  constexpr bool contains(uintptr_t Address) const {
    return Address >= Start && Address < End;
  }
  constexpr bool contains(Range Other) const {
    return Other.Start >= Start && Other.End <= End;
  }

  /// Wider by \p Margin at each end, but not below zero.
  constexpr Range padded(uintptr_t Margin) const {
    return {Start - min(Start, Margin), End + Margin};
  }
  constexpr Range within(Range Other) const {
    return {max(Start, Other.Start), min(End, Other.End)};
  }
  /// The least range that holds both this one and \p Other, which is not empty.
  constexpr Range joined(Range Other) const {
    return empty() ? Other
                   : Range{min(Start, Other.Start), max(End, Other.End)};
  }
  constexpr Range outerPages() const {
    return {alignDown(Start, PageSize), alignUp(End, PageSize)};
  }
  constexpr Range innerPages() const {
    return {alignUp(Start, PageSize), alignDown(End, PageSize)};
  }
};

} // namespace backstop

#endif // BACKSTOP_BASE_RANGE_H
