//===- Plan.h - Find the split symbols that have left their functions -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code calls g.split in place of g. That is either g's own split
// entry, or a weak thunk that leads to g, has the second name g.thunk, and lies
// in a COMDAT group. See llvm-passes/SplitStack/Entries.h.
//
// Throughout a link, g.split must mean what g means. Linkers and objcopy change
// what g means without a thought for g.split, and this finds where they have,
// or are about to. Such a symbol is made private to its object, so that the
// other objects fall back on their thunks.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_DRIVER_LD_PLAN_H
#define BACKSTOP_DRIVER_LD_PLAN_H

#include "Link.h"
#include "Object.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Allocator.h"

namespace backstop::ld {

/// How many of a link's objects have a strong definition of each name.
using DefinitionCounts = llvm::StringMap<unsigned, llvm::BumpPtrAllocator>;

struct Plan {
  /// These entries and thunks get names that no other object uses.
  llvm::SetVector<const Symbol *> Private;
  /// These COMDAT groups must be kept, whatever other objects bring.
  llvm::SetVector<unsigned> KeptGroups;
  /// The object's own calls to each entry must go to the named function.
  std::vector<std::pair<const Symbol *, std::string>> Redirected;
  /// These static functions were made global, but have only a split entry.
  std::vector<const Symbol *> Globalized;

  bool empty() const {
    return Private.empty() && KeptGroups.empty() && Globalized.empty();
  }
};

/// Fails if the object no longer shows what its calls should reach.
llvm::Expected<Plan> planRepair(const Object &File, const Link &L,
                                const DefinitionCounts &Definitions);

} // namespace backstop::ld

#endif // BACKSTOP_DRIVER_LD_PLAN_H
