//===- Shrink.cpp - Give back what no stack uses --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A slot is in use only if its address is mapped and its page has been touched.
// The kernel knows both, so no list of stacks is kept, and fibres need no
// hooks. What is kept grows down as its stack does.
//
// A sandbox may keep the kernel from telling which pages have been touched.
// Then the slots are read, and a stack that has yet to be used needs a fault.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Shrink.h"
#include "core/AddressLimit.h"
#include "core/Print.h"
#include "os/Memory.h"
#include "os/PageMap.h"
#include "os/Peek.h"
#include "os/glibc/Process.h"
#include "services/mirror/FaultMask.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/slots/Pages.h"
#include "services/mirror/slots/Spare.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

namespace {

/// Unmaps a whole mirror from the bottom up, but for the pages it is to keep.
class Trimmer {
public:
  explicit Trimmer(uintptr_t Origin)
      : Origin(Origin), Done(regionOf(Origin).Start),
        Kept(pagesOfHeader(Origin)) {}

  /// Keeps the slots that \p Addresses use. Calls must come in rising order.
  void visit(Range Addresses);

  void finish();

private:
  bool isInUse(uintptr_t Page);
  void keep(Range Pages);
  void flush();
  bool followGrowth();

  const uintptr_t Origin;
  const uintptr_t MostGrowth = os::getLimit(RLIMIT_STACK).rlim_cur;
  PageMap Touched;
  /// Everything below this has been dealt with.
  uintptr_t Done;
  /// The next pages to keep, which may yet be added to.
  Range Kept;
};

} // namespace

bool Trimmer::isInUse(uintptr_t Page) {
  if (Touched.knowsAnything())
    return Touched.mayHoldData(Page);
  // A guard marker lies next to slots that are in use.
  if (!isReadable(Page))
    return true;
  const auto *Words = reinterpret_cast<const uintptr_t *>(Page);
  uintptr_t All = 0;
  for (size_t I = 0; I < PageSize / sizeof(*Words); ++I)
    All |= __atomic_load_n(&Words[I], __ATOMIC_RELAXED);
  return All;
}

/// Another thread may have gone deeper since its slots were looked at. If so,
/// this keeps more pages and returns true.
bool Trimmer::followGrowth() {
  constexpr uintptr_t Reach = 256 << 10;
  Touched.refresh();
  for (uintptr_t Page = max(Kept.Start - Reach, Done);
       Kept.Start > Done && Page < Kept.Start + InitialDepth / 2;
       Page += PageSize)
    if (isInUse(Page) &&
        !os::checkMapped(alignUp(ownerOf(Origin, Page), PageSize), PageSize)) {
      Kept.Start = max(Page - InitialDepth / 2, Done);
      return true;
    }
  return false;
}

void Trimmer::flush() {
  // The pages cannot grow while they are joined to the rest of the mirror.
  os::unmap(Kept.End, PageSize);
  while (Kept.Start > Origin && !libc::isSingleThreaded() && followGrowth())
    continue;
  // A large mapping has no room left to grow by the margin.
  if (Kept.size() + Margin / 2 > MostGrowth && Kept.Start > Origin)
    Kept.Start = max(Kept.Start - Margin / 2, Done);
  claimPages(Origin, Kept);
  if (Kept.Start > Done)
    os::unmap(Done, Kept.Start - Done);
  Done = Kept.End + PageSize;
}

void Trimmer::keep(Range Pages) {
  Pages =
      Range{Pages.Start - InitialDepth / 2, Pages.End + WindowSize / 2}.within(
          pagesOfMirror(Origin));
  if (Pages.Start > Kept.End) {
    flush();
    Kept.Start = Pages.Start;
  }
  Kept.End = Pages.End;
}

void Trimmer::visit(Range Addresses) {
  if (!os::hasMapping(Addresses.Start, Addresses.size()))
    return;
  constexpr uintptr_t Precision = 256 << 10;
  if (Addresses.size() > Precision &&
      os::checkMapped(Addresses.Start, Addresses.size())) {
    const uintptr_t Half =
        alignDown(Addresses.Start + Addresses.size() / 2, PageSize);
    visit({Addresses.Start, Half});
    visit({Half, Addresses.End});
    return;
  }
  const Range Pages = slotsOf(Origin, Addresses).outerPages();
  // Reading that many slots would take seconds.
  constexpr uintptr_t Vast = uintptr_t(1) << 32;
  if (!Touched.knowsAnything() && Addresses.size() >= Vast)
    return keep(Pages);
  for (uintptr_t Page = Pages.Start; Page < Pages.End; Page += PageSize)
    if (isInUse(Page))
      keep({Page, Page + PageSize});
}

void Trimmer::finish() {
  flush();
  os::unmap(Done, regionOf(Origin).End - Done);
}

/// Waits for the threads that last saw the mirror whole. In a child of fork,
/// they may never finish.
static void awaitTouches(const MirrorHeader &Header) {
  for (int Waits = 0;
       Waits < 1000 && __atomic_load_n(&Header.Touching, __ATOMIC_SEQ_CST);
       ++Waits)
    os::sleepOnClock(Millisecond);
}

static bool canShrink() {
  // A child of vfork shares the mirror, and is about to leave it behind. libc
  // knows nothing of that child, nor of one that clone has given its own copy.
  const int Recorded = libc::recordedThreadId();
  return (Recorded == os::threadId() || !os::mayShareMemoryWith(Recorded)) &&
         os::hasMapping(stackTop() - PageSize, PageSize);
}

__attribute__((noinline)) static bool shrink() {
  const uintptr_t Origin = hasMirror() ? processOrigin() : 0;
  if (!Origin || !headerOf(Origin).OwnsRegion || !canShrink())
    return false;
  catchFaults();
  unblockFaultsEverywhere();
  followRetiredAddresses();
  MirrorHeader &Header = headerOf(Origin);
  changeAlone(Header.Writer, [&] {
    if (!__atomic_exchange_n(&Header.IsWhole, false, __ATOMIC_SEQ_CST))
      return;
    awaitTouches(Header);
    arch::touchByte(Origin + stackTop() / 2);
    // What is kept could not grow if it joined slots that are mapped later. As
    // in mapTopOf(), advice that they will not have keeps it apart.
    const Range Region = regionOf(Origin);
    os::advise(Region.Start, Region.size(), os::Advice::MoreReadAhead);
    Trimmer Unused(Origin);
    Unused.visit({UserSpace.Start, Region.Start});
    Unused.visit({Region.End, UserSpace.End});
    Unused.finish();
    mapMainStack(Origin, stackTop());
    __atomic_store_n(&Header.OwnsRegion, false, __ATOMIC_RELEASE);
  });
  return true;
}

void backstop::shrinkMirror() {
  forgetOrigin(shrink() ? ObtainDepth : ThreadDepth);
}

__attribute__((noinline)) static void fitSpare(size_t Limit) {
  if (const uintptr_t Origin = processOrigin(); Origin && !isWhole(Origin)) {
    holdSpare(Origin);
    trimSpare(Origin, Limit);
  }
}

void backstop::noteAddressLimit(size_t Limit) {
  if (hasMirror())
    fitSpare(Limit);
  forgetOrigin(ThreadDepth);
}

__attribute__((noinline)) static bool isMirrorWhole() {
  const uintptr_t Origin = hasMirror() ? processOrigin() : 0;
  return Origin && isWhole(Origin);
}

static bool hasWholeMirror() {
  const bool Result = isMirrorWhole();
  forgetOrigin(ThreadDepth);
  return Result;
}

bool backstop::adaptToUnseenLimit() {
  if (!hasWholeMirror())
    return false;
  const rlim_t Limit = os::getLimit(RLIMIT_AS).rlim_cur;
  if (Limit == RLIM_INFINITY)
    return false;
  announceLimit();
  applyLimit(Limit);
  return !hasWholeMirror();
}

void __backstop_mirror_explain_starvation_v1() {
  if (hasMirror() && errno == ENOMEM &&
      os::getLimit(RLIMIT_AS).rlim_cur != RLIM_INFINITY && hasWholeMirror())
    warn("the shadow mirror has used up a limit on address space that was set "
         "behind its back\nHINT: set the limit before the program starts, or "
         "start it under any ulimit -v, however large");
}

__attribute__((destructor(101))) static void explainAtExit() {
  __backstop_mirror_explain_starvation_v1();
}

__attribute__((noinline)) static bool meetsRegion(Range Wanted) {
  const uintptr_t Origin = processOrigin();
  return Origin && !Wanted.within(regionOf(Origin)).empty();
}

__attribute__((noinline)) static bool meetsSlots(Range Wanted) {
  const uintptr_t Origin = processOrigin();
  bool Meets = false;
  // The program may be replacing a mapping of its own.
  forEachPartInMirror(Origin, Wanted, [&](Range Part) {
    Meets = Meets || os::hasMapping(Part.Start, Part.size());
  });
  return Meets;
}

bool backstop::makeRoomFor(uintptr_t Start, size_t Size) {
  const Range Wanted = {Start, Start + Size};
  bool IsFree = !hasMirror() || !meetsRegion(Wanted);
  if (!IsFree) {
    shrinkMirror();
    IsFree = !meetsSlots(Wanted);
  }
  forgetOrigin(ThreadDepth);
  return IsFree;
}
