//===- OptOut.h - Functions that the user excludes ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the functions that an attribute, a macro or an ignore list excludes
// from one mechanism.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SUPPORT_OPTOUT_H
#define BACKSTOP_SUPPORT_OPTOUT_H

#include "Support/IgnoreList.h"
#include "llvm/ADT/SmallPtrSet.h"
#include <optional>

namespace llvm {
class Function;
class GlobalValue;
class Module;
class Value;
} // namespace llvm

namespace backstop {

enum class OptOut { Attribute, Macro, IgnoreList };

// Each mechanism's enumeration of outcomes has these three, in this order.

template <typename Outcome> Outcome toOutcome(OptOut Why) {
  return Outcome(int(Outcome::OptOutAttribute) + int(Why));
}

template <typename Outcome> OptOut toOptOut(Outcome What) {
  return OptOut(int(What) - int(Outcome::OptOutAttribute));
}

class OptOutFinder {
public:
  /// Consumes the annotations that \p Mechanism's macro left in \p M, which
  /// would otherwise keep their functions alive. A bad ignore list is reported
  /// as an error in \p M's context.
  OptOutFinder(llvm::Module &M, llvm::StringRef Mechanism);

  std::optional<OptOut> find(const llvm::Function &F) const;

private:
  bool isListed(const llvm::Function &F) const;

  llvm::StringRef Mechanism;
  IgnoreList List;
  llvm::SmallPtrSet<const llvm::Value *, 8> Annotated;
};

/// Keeps the optimiser from moving accesses into or out of the excluded \p F.
/// The caller has to mark the functions in \p Pinned as used.
void keepApart(llvm::Function &F,
               llvm::SmallVectorImpl<llvm::GlobalValue *> &Pinned);

} // namespace backstop

#endif // BACKSTOP_SUPPORT_OPTOUT_H
