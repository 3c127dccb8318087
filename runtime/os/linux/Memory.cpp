//===- Memory.cpp - Mapping and protecting memory -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Memory.h"

#include <sys/sysinfo.h>

using namespace backstop;

long os::mapNoReplace(uintptr_t Start, size_t Size, int Flags) {
  Flags |= MAP_FIXED_NOREPLACE;
  long Found = map(Start, Size, PROT_NONE, Flags | MAP_NORESERVE);
  // OpenSSH's sandbox refuses that flag, which matters only once the pages
  // become writable.
  if (Found == -EINVAL)
    Found = map(Start, Size, PROT_NONE, Flags);
  if (failed(Found))
    return Found;
  if (uintptr_t(Found) == Start)
    return 0;
  // Before Linux 4.17 the address is only a hint.
  unmap(Found, Size);
  return -EEXIST;
}

/// Asks for a mapping that is neither private nor shared. Linux looks for an
/// overlap before it rejects that, which costs a tenth of a trial mapping.
static long probe(uintptr_t Start, size_t Size) {
  return sys(SYS_mmap, Start, Size, PROT_NONE,
             MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
}

static bool canProbe() {
  return probe(alignDown(uintptr_t(canProbe), PageSize), PageSize) == -EEXIST;
}

bool os::isUnmapped(uintptr_t Start, size_t Size) {
  if (askOnce<canProbe>())
    return probe(Start, Size) != -EEXIST;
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
