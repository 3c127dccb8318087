//===- Presence.cpp - Leaving untouched pages alone -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Presence.h"
#include "os/linux/Syscall.h"

#include <fcntl.h>
#include <sys/sysinfo.h>

namespace backstop::oscar {

bool systemMaySwap() {
  struct sysinfo Info = {};
  return failed(sys(SYS_sysinfo, &Info)) || Info.totalswap;
}

void PageMap::open() {
  // The main thread's is empty if that thread has exited.
  File = sys(SYS_openat, AT_FDCWD, "/proc/thread-self/pagemap",
             O_RDONLY | O_CLOEXEC);
  IsOpen = !failed(File);
}

void PageMap::close() {
  if (IsOpen)
    sys(SYS_close, File);
  IsOpen = false;
}

bool PageMap::read(uintptr_t Start, size_t Count, uint64_t *Entries) const {
  const long Size = Count * sizeof(*Entries);
  return IsOpen && sys(SYS_pread64, File, Entries, Size,
                       Start / PageSize * sizeof(*Entries)) == Size;
}

} // namespace backstop::oscar
