//===- Replace.h - Replace many constants at once -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DIVERSIFY_REPLACE_H
#define BACKSTOP_DIVERSIFY_REPLACE_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Constant;
} // namespace llvm

namespace backstop::diversify {

/// A constant, and the one that is to take its place.
using Replacement = std::pair<llvm::Constant *, llvm::Constant *>;

/// Makes all the replacements in one step, so a new constant may mention the
/// old ones. replaceAllUsesWith() would rebuild a table for each of its
/// entries, in quadratic time. Metadata is left as it is.
void replaceConstants(llvm::ArrayRef<Replacement> Replacements);

} // namespace backstop::diversify

#endif // BACKSTOP_DIVERSIFY_REPLACE_H
