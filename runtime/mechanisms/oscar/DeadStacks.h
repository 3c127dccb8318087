//===- DeadStacks.h - Giving back the shadow of freed stacks --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Any object may have been a stack, for which another mechanism keeps memory by
// address. No later stack has that address, so the memory would stay for ever.
//
// Such memory comes in pages and page tables that serve several objects each.
// So dead blocks are collected, and passed on with the dead blocks around them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_DEADSTACKS_H
#define BACKSTOP_MECHANISMS_OSCAR_DEADSTACKS_H

#include "mechanisms/oscar/Block.h"

namespace backstop::oscar {

class DeadStacks {
public:
  /// Notes that a range of whole blocks has died. This may take ArenaMutex.
  void add(uintptr_t Start, uintptr_t End);

private:
  /// Blocks are given by number, so that a scan does not see pointers here.
  struct Run {
    uint32_t First, End;
  };
  /// A batch ends when this many blocks have died.
  static constexpr unsigned BatchSize = 32;

  void flush();

  /// The runs are sorted by their first blocks.
  Run Runs[BatchSize];
  unsigned RunCount;
  size_t BlockCount;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_DEADSTACKS_H
