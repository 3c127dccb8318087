//===- Random.h - Choices that follow from the seed -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each function has a stream for each purpose, so no choice depends on the
// order in which functions are compiled. The streams come from a keyed hash: a
// leaked part of the layout says nothing of the rest.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_RANDOM_H
#define BACKSTOP_DIVERSIFY_RANDOM_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace backstop::diversify {

/// Fit for llvm::shuffle, which unlike std::shuffle is the same everywhere.
class Random {
public:
  Random(const llvm::Function &F, llvm::StringRef Purpose);

  uint64_t operator()();
  uint64_t below(uint64_t Limit) { return (*this)() % Limit; }

private:
  uint8_t Key[16] = {};
  uint64_t Counter = 0;
};

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_RANDOM_H
