//===- Crowding.h - Small objects under a limit on addresses ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A limit on address space counts a whole page for each small object. Once
// those pages take a quarter of the limit, new objects share pages as far as
// they fit. A freed object then stays accessible while a neighbour lives, and
// keeps its memory for as long.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_CROWDING_H
#define BACKSTOP_MECHANISMS_OSCAR_CROWDING_H

#include "base/Base.h"

namespace backstop::oscar {

/// Counts one subheap's small objects, and adds them to the total in batches.
class SmallObjectCount {
public:
  void add(int Change) {
    Unreported += Change;
    if (Unreported == Batch || Unreported == -Batch)
      report();
  }

private:
  static constexpr int Batch = 64;

  void report();

  int Unreported;
};

/// Returns how many objects may share each page of a new block, given that the
/// mode allows \p Width. Warns the first time that it returns more.
unsigned crowdedWidth(unsigned Width);

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_CROWDING_H
