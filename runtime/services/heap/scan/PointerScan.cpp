//===- PointerScan.cpp - Searching memory for pointers --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/PointerScan.h"
#include "arch/x86_64/CPU.h"
#include "os/Files.h"
#include "os/Memory.h"
#include "os/Peek.h"

namespace backstop::heap {

uintptr_t PointerScan::Found[], PointerScan::Copy[];

bool PointerScan::readPageIfPossible(uintptr_t Page) {
  addWork(PageSize / 2);
  if (!isReadable(Page))
    return false;
  read(Page, PageSize);
  return true;
}

void PointerScan::readIfPossible(uintptr_t Start, size_t Size) {
  const Range Bytes = {Start, Start + Size}, Pages = Bytes.outerPages();
  if (Pages.size() > 4 * PageSize &&
      !failed(os::advise(Pages.Start, Pages.size(), os::Advice::PopulateRead)))
    return read(Start, Size);
  for (uintptr_t Page = Pages.Start; Page < Pages.End; Page += PageSize)
    if (const Range Part = Bytes.within({Page, Page + PageSize});
        Part.size() < PageSize || isReadable(Page))
      read(Part.Start, Part.size());
}

void PointerScan::readSharedPage(uintptr_t Page) {
  if (Memory == NotOpened)
    Memory = os::open("/proc/thread-self/mem", O_RDONLY);
  if (failed(Memory)) {
    readPageIfPossible(Page);
    return;
  }
  addWork(2 * PageSize);
  if (os::readAt(Memory, Copy, PageSize, Page) == PageSize)
    read(uintptr_t(Copy), PageSize);
}

void PointerScan::finish() {
  flush();
  if (!failed(Memory)) {
    os::close(Memory);
    __builtin_memset(Copy, 0, sizeof(Copy));
  }
  arch::wipeMemoryAndRegisters(Found, sizeof(Found));
}

} // namespace backstop::heap
