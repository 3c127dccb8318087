//===- Numbers.h - Bound the results of arithmetic --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An index needs no check of its own if the instructions that make it keep it
// small.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_VERIFY_NUMBERS_H
#define BACKSTOP_VERIFY_NUMBERS_H

#include "SafeIntervals.h"

namespace backstop::verify {

/// The values that \p I can leave in the whole of its result's register.
std::optional<Interval> boundResult(const Instruction &I,
                                    const SafeIntervals &Known);

} // namespace backstop::verify

#endif // BACKSTOP_VERIFY_NUMBERS_H
