//===- Reuse.cpp - Finding dead addresses that nothing points to ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The scan is conservative: any aligned word that looks like an address in the
// arena pins the 2 MiB around it. It reads every thread's registers, the live
// small objects, and all other memory that the process may have written.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/Reuse.h"
#include "arch/x86_64/CPU.h"
#include "arch/x86_64/KeyRights.h"
#include "core/Print.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/PageMap.h"
#include "mechanisms/oscar/StoppedWorld.h"
#include "mechanisms/oscar/SubheapTable.h"
#include "os/Maps.h"
#include "os/Memory.h"
#include "os/Peek.h"

namespace backstop::oscar {

static void scan(NextPass &Pass, uintptr_t Start, size_t Size) {
  const auto *Words = reinterpret_cast<const uintptr_t *>(Start);
  for (size_t I = 0; I < Size / sizeof(*Words); ++I) {
    // A pointer may carry a tag, and may lie just past its object's end.
    const uintptr_t Address = Words[I] % arch::AddressSpaceSize;
    Pass.pin(Address);
    Pass.pin(Address - 1);
  }
}

/// Returns false if the page cannot be read, as when it is a guard or lies past
/// the end of a file.
static bool scanPage(NextPass &Pass, uintptr_t Page) {
  if (!isReadable(Page))
    return false;
  scan(Pass, Page, PageSize);
  return true;
}

static bool isHeapSlab(uintptr_t Address) {
  bool Found = false;
  for (Subheap &Each : allSubheaps())
    Each.forEachSlab([&](const Slab &Memory) {
      Found |= Memory.owner() && Address - Memory.base() < Memory.size();
    });
  return Found;
}

static bool mayHoldPointers(const Mapping &Each, const MappingDetails &Has) {
  // The mirror that holds return addresses grows down and is left out of dumps.
  // It is too large to search.
  if (Has.IsDevice || (Has.GrowsDown && Has.IsLeftOutOfDumps))
    return false;
  if (!Each.Shared)
    return Has.AnonymousKb || Has.SwapKb || Has.HugeKb;
  const bool IsView = wasHandedOut(Each.Start) && Has.IsNotInherited;
  return Has.MayWrite && !IsView && !isHeapSlab(Each.Start);
}

static bool scanMappings(NextPass &Pass, const PageMap &Tables) {
  MapsReader Maps(/*Detailed=*/true);
  Mapping Each;
  MappingDetails Has;
  bool FoundStack = false;
  while (Maps.next(Each) && Maps.readDetails(Has)) {
    if (!mayHoldPointers(Each, Has))
      continue;
    const size_t Size = Each.End - Each.Start;
    const int Rights =
        (Each.Writable ? PROT_WRITE : 0) | (Each.Executable ? PROT_EXEC : 0);
    if (!Each.Readable)
      os::protect(Each.Start, Size, Rights | PROT_READ);
    Tables.forEachPage(Each.Start, Size, [&](uintptr_t Page, bool IsPresent) {
      if (IsPresent || (Each.Shared && Has.SwapKb))
        scanPage(Pass, Page);
    });
    if (!Each.Readable)
      os::protect(Each.Start, Size, Rights);
    FoundStack |= uintptr_t(&Each) - Each.Start < Size;
  }
  return FoundStack || wasHandedOut(uintptr_t(&Each));
}

/// The signal frames of split-stack code lie in the mirror.
static void scanSignalFrames(NextPass &Pass, const StoppedWorld &World) {
  constexpr size_t Reach = 64 << 10;
  for (auto *Each = World.threads(); Each; Each = Each->Next) {
    const uintptr_t First = alignDown(uintptr_t(Each->Context), PageSize);
    for (size_t At = 0; At < Reach && scanPage(Pass, First + At);)
      At += PageSize;
  }
}

static void scanHeap(NextPass &Pass, const Subheap &Own,
                     const PageMap &Tables) {
  for (const View *Each = Own.Views.first(); Each; Each = Each->Next)
    for (uintptr_t At = alignDown(Each->Start, SpanSize); At < Each->End;
         At += SpanSize)
      Pass.pin(At);
  Own.forEachSlab([&](const Slab &Memory) {
    if (Memory.owner())
      Memory.forEachUsedRange(
          [&](uintptr_t Start, size_t Size) { scan(Pass, Start, Size); });
    else
      Memory.forEachTouchedPage(Tables,
                                [&](uintptr_t Page) { scanPage(Pass, Page); });
  });
}

__attribute__((noinline)) static const char *scanProcess(NextPass &Pass) {
  const StoppedWorld World;
  if (World.failure())
    return World.failure();
  const AllKeysOpen Access;
  scanSignalFrames(Pass, World);
  PageMap Tables;
  Tables.open();
  for (const Subheap &Each : allSubheaps())
    scanHeap(Pass, Each, Tables);
  const bool HasScanned = scanMappings(Pass, Tables);
  Tables.close();
  return HasScanned ? nullptr : "a scan needs to read /proc/self/smaps";
}

static const char *restartArena() {
  for (Subheap &Each : allSubheaps())
    Each.flush();
  NextPass Pass;
  if (!Pass)
    return "there is no memory for a scan";
  if (const char *Failure = scanProcess(Pass))
    return Failure;
  verbose(1, "a scan has found %zu MiB of addresses to reuse",
          Pass.begin() >> 20);
  return nullptr;
}

const char *reuseAddresses() {
  // This puts the registers that the program may have pointers in on the stack.
  __builtin_unwind_init();
  const ReentrancyGuard Inside;
  heap::lockEverything();
  const char *Failure = hasRestarted() ? nullptr : restartArena();
  heap::unlockEverything();
  return Failure;
}

} // namespace backstop::oscar
