//===- Ownership.cpp - Telling a child from its parent --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Ownership.h"
#include "core/Print.h"
#include "mechanisms/oscar/Arena.h"
#include "services/heap/Pages.h"

namespace backstop::oscar {

static void require(long Result) {
  if (failed(Result))
    fatal("heap-setup", "Oscar cannot keep its heap from a child process: %s",
          describeError(Result));
}

void watchOwnership(Config &Own) {
  const uintptr_t Page = heap::mapPages(PageSize);
  require(Page ? 0 : -ENOMEM);
  if (!failed(os::advise(Page, PageSize, os::Advice::WipeOnFork))) {
    Own.OwnsHeap = reinterpret_cast<bool *>(Page);
    *Own.OwnsHeap = true;
    return;
  }
  // gVisor wipes no pages. The witness lies in the arena, where the kernel puts
  // no other mapping in its place.
  heap::unmapPages(Page, PageSize);
  Own.Witness = takeRange(BlockSize, BlockSize);
  require(Own.Witness
              ? os::advise(Own.Witness, PageSize, os::Advice::ExcludeFromFork)
              : -ENOMEM);
}

void claimHeap() {
  if (Parameters->OwnsHeap) {
    *Parameters->OwnsHeap = true;
    return;
  }
  require(os::mapNoReplace(Parameters->Witness, PageSize));
  require(
      os::advise(Parameters->Witness, PageSize, os::Advice::ExcludeFromFork));
}

} // namespace backstop::oscar
