//===- Vacancy.cpp - Taking addresses that are free -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Vacancy.h"
#include "os/linux/Syscall.h"

#include <sys/mman.h>

using namespace backstop;

long backstop::reserveAt(uintptr_t Start, size_t Size, int Flags) {
  Flags |= MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  const long Found = sys(SYS_mmap, Start, Size, PROT_NONE, Flags, -1, 0);
  if (failed(Found))
    return Found;
  if (uintptr_t(Found) == Start)
    return 0;
  // Before Linux 4.17 the address is only a hint.
  sys(SYS_munmap, Found, Size);
  return -EEXIST;
}

bool backstop::isVacant(uintptr_t Start, size_t Size) {
  // The kernel looks for an overlap before it applies a limit.
  const long Error = reserveAt(Start, Size);
  if (!Error)
    sys(SYS_munmap, Start, Size);
  return Error != -EEXIST;
}
