//===- Pages.cpp - Map pages of the mirror --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// On Linux every mapping of slots grows down. The kernel then counts it as the
// stack memory that it is, and not against RLIMIT_DATA. It extends it on a
// fault below, up to the size of RLIMIT_STACK. And few other mappings grow
// down, which tells the mirror's from the program's.
//
// The kernel fills a locked mapping as soon as it is accessible, so slots are
// never mapped while they would be locked.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/slots/Pages.h"
#include "core/Sanitizers.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "services/mirror/slots/Spare.h"

using namespace backstop;

static constexpr int ReadWrite = PROT_READ | PROT_WRITE;

static bool isLocked(uintptr_t EmptyPage) {
  return os::advise(EmptyPage, PageSize, os::Advice::Discard) == -EINVAL;
}

bool backstop::locksNewMappings() {
  const long Probe = os::map(0, PageSize, PROT_NONE);
  if (failed(Probe))
    return Probe == -EAGAIN;
  const bool Locked = isLocked(Probe);
  os::unmap(Probe, PageSize);
  return Locked;
}

void backstop::deterLocking(uintptr_t Page) {
  os::advise(Page, PageSize, os::Advice::InstallGuard);
}

static long mapExactly(Range Pages, int Protection, int Flags) {
  const long Found =
      os::map(Pages.Start, Pages.size(), Protection, Flags | MAP_NORESERVE);
  if (failed(Found) || uintptr_t(Found) == Pages.Start)
    return min(Found, 0L);
  // Emulators take the address for a hint.
  os::unmap(Found, Pages.size());
  return -EEXIST;
}

static void advise(Range Pages) {
  os::advise(Pages.Start, Pages.size(), os::Advice::ExcludeFromDumps);
  os::advise(Pages.Start, Pages.size(), os::Advice::NoHugePages);
}

/// A new mapping must fit RLIMIT_MEMLOCK, but one that has been unlocked can
/// grow.
static long mapUnlocked(Range Pages, int Protection, int Flags) {
  if (os::hasMapping(Pages.Start, Pages.size()))
    return -EEXIST;
  const Range First = {Pages.Start, Pages.Start + PageSize};
  if (long Error = mapExactly(First, Protection, Flags))
    return Error;
  long Result = os::unlockPages(Pages.Start, PageSize);
  if (!Result)
    Result = os::resize(Pages.Start, PageSize, Pages.size(), /*MayMove=*/false);
  if (!failed(Result))
    return 0;
  // Another thread may have found the first page, and mapped the others.
  advise(First);
  return os::hasMapping(First.End, Pages.End - First.End) ? -EEXIST : Result;
}

long backstop::mapWholeMirror(uintptr_t Origin) {
  const Range Region = regionOf(Origin), Pages = pagesOfMirror(Origin);
  if (long Error =
          mapExactly(Region, PROT_NONE, MAP_FIXED_NOREPLACE | MAP_GROWSDOWN))
    return Error;
  advise(Region);
  const long Error = isLocked(Pages.Start)
                         ? -EAGAIN
                         : os::protect(Pages.Start, Pages.size(), ReadWrite);
  if (Error)
    os::unmap(Region.Start, Region.size());
  else
    deterLocking(Pages.Start);
  return Error;
}

bool backstop::hasSanitizersGaps() {
  return ifRelocated(&__tsan_init) || ifRelocated(&__msan_init);
}

static bool isSanitizersGap(Range Pages) {
  return hasSanitizersGaps() && !os::checkMapped(Pages.Start, Pages.size()) &&
         !isReadable(Pages.Start) && !isReadable(Pages.End - 1);
}

long backstop::mapFreshPages(Range Pages, bool IsEmulated) {
  // Valgrind gives out high addresses only to a program that insists.
  const bool Insists = arch::runsOnValgrind() || isSanitizersGap(Pages);
  const int Flags = (IsEmulated ? 0 : MAP_GROWSDOWN) |
                    (Insists ? MAP_FIXED : MAP_FIXED_NOREPLACE);
  const long Error = !IsEmulated && !Insists && locksNewMappings()
                         ? mapUnlocked(Pages, ReadWrite, Flags)
                         : mapExactly(Pages, ReadWrite, Flags);
  if (!Error)
    advise(Pages);
  return Error;
}

/// Only a mapping that grows down accepts the flag, and for slots the call
/// changes nothing.
static bool holdsSlots(uintptr_t Page) {
  return !os::protect(Page, PageSize, ReadWrite | PROT_GROWSDOWN);
}

long backstop::fillPages(uintptr_t Origin, Range Pages) {
  const bool IsEmulated = headerOf(Origin).IsEmulated;
  long Error = mapFreshPages(Pages, IsEmulated);
  if (Error == -EEXIST && !IsEmulated) {
    if (!os::checkMapped(Pages.Start, Pages.size())) {
      if (holdsSlots(Pages.Start) && holdsSlots(Pages.End - PageSize))
        Error = 0;
    } else if (Pages.size() > PageSize) {
      const uintptr_t Half =
          alignDown(Pages.Start + Pages.size() / 2, PageSize);
      if (long Upper = fillPages(Origin, {Half, Pages.End}))
        return Upper;
      return fillPages(Origin, {Pages.Start, Half});
    }
  }
  if (!Error)
    claimPages(Origin, Pages);
  return Error;
}

void backstop::claimPages(uintptr_t Origin, Range Pages) {
  Pages = Pages.padded(Margin).within({Origin, regionOf(Origin).End});
  for (uintptr_t Index = (Pages.Start - Origin) / GranuleSize;
       Index * GranuleSize < Pages.End - Origin; ++Index)
    __atomic_fetch_or(&headerOf(Origin).Granules[Index / 8], 1 << Index % 8,
                      __ATOMIC_RELEASE);
}

long backstop::mapMissingPages(uintptr_t Origin, Range Pages, bool IsNeeded) {
  MirrorHeader &Header = headerOf(Origin);
  const uintptr_t First = alignDown(Origin, PageSize);
  for (Range Left = {Pages.Start - First, Pages.End - First};;) {
    const Range Gap = Header.Mapped.firstGapIn(Left);
    if (Gap.empty())
      return 0;
    const Range Missing = {First + Gap.Start, First + Gap.End};
    long Error = fillPages(Origin, Missing);
    // Another thread may take the addresses that this one has released.
    constexpr int Attempts = 4;
    for (int Attempt = 0; Error == -ENOMEM && IsNeeded && Attempt < Attempts &&
                          releaseSpare(Origin, Missing.size());
         ++Attempt)
      Error = fillPages(Origin, Missing);
    if (Error)
      return Error;
    Left.Start = Gap.End;
    // An emulator could not tell afterwards what has been mapped.
    if (!Header.Mapped.add(Gap) && Header.IsEmulated)
      return -ENOMEM;
  }
}
