//===- Memory.cpp - Mapping and protecting memory -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Memory.h"

#include <sys/sysinfo.h>

using namespace backstop;

long os::mapNoReplace(uintptr_t Start, size_t Size, int Flags) {
  const long Found =
      map(Start, Size, PROT_NONE, Flags | MAP_NORESERVE | MAP_FIXED_NOREPLACE);
  if (failed(Found))
    return Found;
  if (uintptr_t(Found) == Start)
    return 0;
  // Before Linux 4.17 the address is only a hint.
  unmap(Found, Size);
  return -EEXIST;
}

bool os::isUnmapped(uintptr_t Start, size_t Size) {
  // The kernel looks for an overlap before it applies a limit.
  const long Error = mapNoReplace(Start, Size);
  if (!Error)
    unmap(Start, Size);
  return Error != -EEXIST;
}

bool os::hasSwap() {
  struct sysinfo Info = {};
  return failed(sys(SYS_sysinfo, &Info)) || Info.totalswap;
}
