//===- PointerScan.cpp - Searching memory for pointers --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/PointerScan.h"
#include "arch/x86_64/CPU.h"
#include "os/Peek.h"

namespace backstop::heap {

bool PointerScan::readPageIfPossible(uintptr_t Page) {
  addWork(PageSize / 2);
  if (!isReadable(Page))
    return false;
  read(Page, PageSize);
  return true;
}

void PointerScan::finish() {
  flush();
  arch::wipeMemoryAndRegisters(Found, sizeof(Found));
}

} // namespace backstop::heap
