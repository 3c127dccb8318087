//===- Pages.cpp - Memory from the kernel ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/Pages.h"
#include "core/Hooks.h"
#include "core/Options.h"
#include "os/Files.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "services/heap/Debugger.h"

namespace backstop::heap {

uintptr_t mapPages(size_t Size, uintptr_t Hint) {
  long Start = os::map(Hint, Size, PROT_READ | PROT_WRITE);
  return failed(Start) ? 0 : Start;
}

void unmapPages(uintptr_t Start, size_t Size) {
  // At the limit on mappings, one cannot be split.
  if (failed(os::unmap(Start, Size)))
    releasePages(Start, Size);
}

bool revokePages(uintptr_t Start, size_t Size) {
  return !failed(os::map(Start, Size, PROT_NONE, MAP_NORESERVE | MAP_FIXED));
}

bool releasePages(uintptr_t Start, size_t Size) {
  return !failed(os::advise(Start, Size, os::Advice::Discard));
}

void forgetStacks(uintptr_t Start, size_t Size) {
  for (auto *Forget : hook::ForgetStack)
    Forget(reinterpret_cast<void *>(Start), Size);
}

static void populate(uintptr_t Start, size_t Size, os::Advice How) {
  static bool IsRefused;
  if (__atomic_load_n(&IsRefused, __ATOMIC_RELAXED))
    return;
  long Result = os::advise(Start, Size, How);
  if (failed(Result) && Result != -ENOMEM)
    __atomic_store_n(&IsRefused, true, __ATOMIC_RELAXED);
}

void populatePages(uintptr_t Start, size_t Size) {
  populate(Start, Size, os::Advice::PopulateWrite);
}

void populateSharedPages(uintptr_t Start, size_t Size) {
  populate(Start, Size, os::Advice::PopulateRead);
}

bool installMarkers(uintptr_t Start, size_t Size, bool AreMappingsShort) {
  enum Support { Untried, Present, Absent };
  static int Known;
  const int State = __atomic_load_n(&Known, __ATOMIC_RELAXED);
  if (State == Absent || !options().HeapGuardMarkers ||
      (!AreMappingsShort && runsUnderGdb()))
    return false;
  const bool Works = !failed(os::advise(Start, Size, os::Advice::InstallGuard));
  if (State == Present)
    return Works;
  // An emulator may accept advice that it does not know. A kernel that knows it
  // refuses it for some ranges, such as locked ones.
  const bool IsPresent =
      Works ? failed(os::advise(Start, PageSize, os::Advice::PopulateRead))
            : !failed(os::advise(0, 0, os::Advice::InstallGuard)) &&
                  !os::isEmulated();
  __atomic_store_n(&Known, IsPresent ? Present : Absent, __ATOMIC_RELAXED);
  return Works && IsPresent;
}

bool removeMarkers(uintptr_t Start, size_t Size) {
  return !failed(os::advise(Start, Size, os::Advice::RemoveGuard));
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

size_t addressSpaceLimit() { return os::getLimit(RLIMIT_AS).rlim_cur; }

} // namespace backstop::heap
