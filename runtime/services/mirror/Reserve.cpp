//===- Reserve.cpp - Mapping a planned mirror -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The danger is locked memory: the kernel fills a locked mapping as soon as it
// is accessible, and a mirror is larger than any machine. So each range starts
// inaccessible and is made writable only once it is known to be unlocked.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Reserve.h"
#include "os/Memory.h"

using namespace backstop;

long backstop::mapAnywhere(size_t Size, int Protection, int Flags) {
  return os::map(0, Size, Protection, Flags | MAP_NORESERVE);
}

bool backstop::isLocked(uintptr_t EmptyPage) {
  return os::advise(EmptyPage, PageSize, os::Advice::Discard) == -EINVAL;
}

bool backstop::isPartOfMirror(const Mapping &Entry, uintptr_t Origin) {
  if (!Origin || Range{Entry.Start, Entry.End}.within(regionOf(Origin)).empty())
    return false;
  if (!(Origin & IsInPieces))
    return true;
  // Only a mapping that grows down accepts PROT_GROWSDOWN, and the protection
  // is what it already has.
  return Entry.Writable &&
         os::protect(Entry.Start, PageSize,
                     PROT_READ | PROT_WRITE | PROT_GROWSDOWN) != -EINVAL;
}

void backstop::deterLocking(uintptr_t Page) {
  os::advise(Page, PageSize, os::Advice::InstallGuard);
}

static void unmap(Range R) { os::unmap(R.Start, R.size()); }

static long mapInaccessible(Range R, int Flags) {
  if (long Error = os::mapNoReplace(R.Start, R.size(), Flags))
    return Error;
  // Sandboxes often forbid munlock, so it is not called on the off chance.
  if (!isLocked(R.Start))
    return 0;
  long Result = os::unlockPages(R.Start, R.size());
  if (failed(Result))
    unmap(R);
  return Result;
}

/// Under mlockall(MCL_FUTURE) a new mapping must fit RLIMIT_MEMLOCK, but one
/// that has been unlocked can grow.
static long growFromOnePage(Range R, int Flags) {
  const Range First = {R.Start, R.Start + PageSize};
  if (long Error = mapInaccessible(First, Flags))
    return Error;
  long Result = os::resize(R.Start, PageSize, R.size(), /*MayMove=*/false);
  if (!failed(Result))
    return 0;
  unmap(First);
  return Result;
}

static long reserve(Range R, int Flags) {
  long Error = mapInaccessible(R, Flags);
  if (Error == -EAGAIN)
    Error = growFromOnePage(R, Flags);
  if (!Error)
    os::advise(R.Start, R.size(), os::Advice::ExcludeFromDumps);
  return Error;
}

static long commit(Range R) {
  os::advise(R.Start, R.size(), os::Advice::NoHugePages);
  if (long Error = os::protect(R.Start, R.size(), PROT_READ | PROT_WRITE))
    return Error;
  deterLocking(R.Start);
  return 0;
}

static void unmapAll(const Range *First, const Range *Last) {
  for (; First != Last; ++First)
    unmap(*First);
}

static long reserveAll(const RangeSet &Set, int Flags) {
  for (const Range &R : Set)
    if (long Error = reserve(R, Flags)) {
      unmapAll(Set.begin(), &R);
      return Error;
    }
  return 0;
}

MapResult backstop::mapLayout(const Layout &Plan) {
  // MAP_GROWSDOWN has the kernel count the shadow as the stack memory that it
  // is, and not against RLIMIT_DATA. The guard below keeps it from growing.
  if (long Error = reserveAll(Plan.Shadow, MAP_GROWSDOWN))
    return {MapResult::Reserving, Error};
  if (long Error = reserveAll(Plan.Fences, 0)) {
    unmapAll(Plan.Shadow.begin(), Plan.Shadow.end());
    return {MapResult::Reserving, Error};
  }
  for (Range R : Plan.Shadow)
    if (long Error = commit(R)) {
      unmapAll(Plan.Shadow.begin(), Plan.Shadow.end());
      unmapAll(Plan.Fences.begin(), Plan.Fences.end());
      return {MapResult::Committing, Error};
    }
  return {MapResult::Done, 0};
}
