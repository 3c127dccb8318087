//===- PageMap.cpp - Finding the pages that were touched ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/PageMap.h"
#include "os/Files.h"

namespace backstop::oscar {

void PageMap::open() {
  // /proc/self/pagemap is empty once the main thread has exited.
  File = os::open("/proc/thread-self/pagemap", O_RDONLY);
  IsOpen = !failed(File);
}

void PageMap::close() {
  if (IsOpen)
    os::close(File);
  IsOpen = false;
}

bool PageMap::read(uintptr_t Start, size_t Count, uint64_t *Entries) const {
  const long Size = Count * sizeof(*Entries);
  return IsOpen && os::readAt(File, Entries, Size,
                              Start / PageSize * sizeof(*Entries)) == Size;
}

} // namespace backstop::oscar
