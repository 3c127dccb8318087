//===- Pages.cpp - Memory from the kernel ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Pages.h"
#include "core/Options.h"
#include "os/Files.h"
#include "os/linux/Syscall.h"

#include <sys/mman.h>
#include <sys/resource.h>

namespace backstop::heap {

// Debian 12's headers lack the last two.
constexpr int PopulateRead = 22, PopulateWrite = 23;
constexpr int GuardInstall = 102, GuardRemove = 103;

constexpr int Anonymous = MAP_PRIVATE | MAP_ANONYMOUS;

uintptr_t mapPages(size_t Size, uintptr_t Hint) {
  long Start =
      sys(SYS_mmap, Hint, Size, PROT_READ | PROT_WRITE, Anonymous, -1, 0);
  return failed(Start) ? 0 : Start;
}

void unmapPages(uintptr_t Start, size_t Size) {
  // At the limit on mappings, one cannot be split.
  if (failed(sys(SYS_munmap, Start, Size)))
    releasePages(Start, Size);
}

bool revokePages(uintptr_t Start, size_t Size) {
  return !failed(sys(SYS_mmap, Start, Size, PROT_NONE,
                     Anonymous | MAP_NORESERVE | MAP_FIXED, -1, 0));
}

bool releasePages(uintptr_t Start, size_t Size) {
  return !failed(sys(SYS_madvise, Start, Size, MADV_DONTNEED));
}

static void populate(uintptr_t Start, size_t Size, int Advice) {
  static bool IsRefused;
  if (__atomic_load_n(&IsRefused, __ATOMIC_RELAXED))
    return;
  long Result = sys(SYS_madvise, Start, Size, Advice);
  if (failed(Result) && Result != -ENOMEM)
    __atomic_store_n(&IsRefused, true, __ATOMIC_RELAXED);
}

void populatePages(uintptr_t Start, size_t Size) {
  populate(Start, Size, PopulateWrite);
}

void populateSharedPages(uintptr_t Start, size_t Size) {
  populate(Start, Size, PopulateRead);
}

bool installMarkers(uintptr_t Start, size_t Size) {
  enum Support { Untried, Working, Absent };
  static int Known;
  int State = __atomic_load_n(&Known, __ATOMIC_RELAXED);
  if (State == Absent || !options().HeapGuardMarkers)
    return false;
  bool Works = !failed(sys(SYS_madvise, Start, Size, GuardInstall));
  if (State == Working)
    return Works;
  // An emulator may accept advice that it does not know.
  if (Works && !failed(sys(SYS_madvise, Start, PageSize, PopulateRead)))
    Works = false;
  __atomic_store_n(&Known, Works ? Working : Absent, __ATOMIC_RELAXED);
  return Works;
}

bool removeMarkers(uintptr_t Start, size_t Size) {
  return !failed(sys(SYS_madvise, Start, Size, GuardRemove));
}

size_t mappingLimit() {
  constexpr size_t KernelDefault = 65530;
  char Text[24];
  if (failed(os::readFile("/proc/sys/vm/max_map_count", Text, sizeof(Text))))
    return KernelDefault;
  const char *Cursor = Text;
  size_t Limit = consumeNumber(Cursor, 10);
  return Limit ? Limit : KernelDefault;
}

size_t addressSpaceLimit() {
  rlimit Limit = {RLIM_INFINITY, RLIM_INFINITY};
  sys(SYS_prlimit64, 0, RLIMIT_AS, nullptr, &Limit);
  return Limit.rlim_cur;
}

} // namespace backstop::heap
