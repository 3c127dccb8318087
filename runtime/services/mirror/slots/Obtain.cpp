//===- Obtain.cpp - Find or make the mirror -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In most processes a few landmarks show a gap that is wide enough, so /proc is
// read only if they mislead. Other threads may map memory meanwhile, so a
// choice can fail and is then made again.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/slots/Obtain.h"
#include "os/Files.h"
#include "os/Maps.h"
#include "os/Memory.h"
#include "os/x86_64/Segment.h"
#include "services/mirror/slots/Pages.h"
#include "services/mirror/slots/Placement.h"
#include "services/mirror/slots/Rendezvous.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

/// What the main stack, the brk heap and the mmap area get to grow into.
static constexpr uintptr_t AmpleRoom = uintptr_t(1) << 40;

uintptr_t backstop::askForBase() {
  volatile uintptr_t Found = 0;
  os::getGsBase(Found);
  const uintptr_t Base = Found;
  Found = 0; // It may be the secret origin.
  return Base;
}

static long setBase(uintptr_t Origin) {
  if (long Error = os::setGsBase(Origin))
    return Error;
  // A sandbox may report success without setting the base.
  return askForBase() == Origin ? 0 : -ENOSYS;
}

/// Returns zero if the kernel will not give any.
static uint64_t drawSeed() {
  uint64_t Seed = 0;
  if (failed(os::getRandom(&Seed, sizeof(Seed), /*MayBlock=*/false)))
    if (long Fd = os::open("/dev/urandom", O_RDONLY); !failed(Fd)) {
      os::read(Fd, &Seed, sizeof(Seed));
      os::close(Fd);
    }
  return Seed;
}

static Range around(uintptr_t Address, uintptr_t Room) {
  return Range{Address, Address + 1}.padded(Room);
}

/// Where the kernel would put the next mapping, or zero.
static uintptr_t findMmapArea() {
  const long Probe = os::map(0, PageSize, PROT_NONE);
  if (failed(Probe))
    return 0;
  os::unmap(Probe, PageSize);
  return Probe;
}

static void addMappings(Survey &Picture) {
  MapsReader Reader;
  for (Mapping Entry; Reader.next(Entry);) {
    const Range R = {Entry.Start, Entry.End};
    Picture.add(R, Entry.Writable && R.size() < AmpleRoom ? Survey::Writable
                   : Entry.Readable || Entry.Executable   ? Survey::Accessible
                                                          : Survey::Reserved);
  }
}

static long mapHeader(uintptr_t Origin, bool IsEmulated, uintptr_t MmapArea) {
  const Range Pages = pagesOfHeader(Origin);
  if (long Error = mapFreshPages(Pages, IsEmulated))
    return Error;
  MirrorHeader &Header = headerOf(Origin);
  Header.IsEmulated = IsEmulated;
  Header.Mapped.add({0, Pages.size()});
  claimPages(Origin, Pages);
  // This keeps a large mapping at a random address off the threads' slots.
  const long Error = mapSlots(Origin, {MmapArea, MmapArea + 1});
  if (Error)
    os::unmap(Pages.Start, Pages.size());
  return Error;
}

static ObtainedMirror makeMirror(const MirrorRequest &Request,
                                 bool IsEmulated) {
  const uint64_t Seed = Request.Seed ? Request.Seed : drawSeed();
  if (!Seed)
    return {0, -EAGAIN};
  Random Numbers(Seed);
  const uintptr_t MmapArea = findMmapArea();

  Survey Picture;
  Picture.add(around(uintptr_t(&Picture), AmpleRoom / 16), Survey::Stacks);
  Picture.add(around(MmapArea, AmpleRoom / 16), Survey::Stacks);
  Picture.add(around(os::programBreak(), AmpleRoom), Survey::Writable);
  Picture.add({0, AmpleRoom}, Survey::Writable);

  constexpr int Attempts = 8;
  long Error = -ENOMEM;
  for (int Attempt = 0; Attempt < Attempts; ++Attempt) {
    if (Attempt || IsEmulated)
      addMappings(Picture);
    uintptr_t Origin = Picture.chooseClear(Numbers);
    const Range Region = regionOf(Origin);
    const bool IsClear =
        Origin && !IsEmulated && !os::hasMapping(Region.Start, Region.size());
    if (!IsClear && !Attempt && !IsEmulated)
      continue;
    if (!IsClear)
      Origin = Picture.chooseAmongOthers(Numbers, hasSanitizersGaps());
    if (!Origin)
      continue;
    if (IsClear && Request.PrefersWhole && !mapWholeMirror(Origin))
      headerOf(Origin).IsWhole = headerOf(Origin).OwnsRegion = true;
    else if ((Error = mapHeader(Origin, IsEmulated, MmapArea)))
      continue;
    headerOf(Origin).NotOrigin = ~Origin;
    headerOf(Origin).HasOlderThreads = Request.MayHaveThreads;
    return {Origin, 0};
  }
  return {0, Error};
}

ObtainedMirror backstop::obtainMirror(const MirrorRequest &Request) {
  if (const uintptr_t Base = askForBase())
    return isOrigin(Base) ? ObtainedMirror{Base, 0} : ObtainedMirror{0, -EBUSY};
  const bool IsEmulated = os::isEmulated();
  if (const uintptr_t Origin =
          Request.MayHaveThreads || IsEmulated ? findPublishedOrigin() : 0)
    return {Origin, setBase(Origin)};

  ObtainedMirror Made = makeMirror(Request, IsEmulated);
  if (Made.Origin)
    Made.Error = setBase(Made.Origin);
  // Where the base cannot be set, no thread's tells of an earlier mirror.
  if (const uintptr_t Origin = Made.Error ? findPublishedOrigin() : 0)
    return {Origin, setBase(Origin)};
  if (Made.Origin && (Made.Error || Request.MayHaveThreads))
    publishOrigin(Made.Origin);
  return Made;
}
