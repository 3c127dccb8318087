//===- Provisional.cpp - A shadow for code that runs early ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Part of both libbackstop-rt and libbackstop-module.a, so it calls nothing,
// and its definitions are weak.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Provisional.h"
#include "base/x86_64/Bytes.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/Threads.h"
#include "os/x86_64/Segment.h"

using namespace backstop;
using namespace backstop::provisional;

// A narrow shadow's base is
//   stackOf(Base).Start / 2 + distance(Place) + threadTag() + 8 * Place + 2.
static constexpr uintptr_t Signature = 2, Places = 8;
static constexpr uintptr_t Granule = 256 << 10, Slack = Granule / 2;

static constexpr Range WidePages =
    shadowFor({WideOrigin, WideOrigin + MirrorSize});

/// Fills the wide shadow's first word. A thread can have inherited its base,
/// and find the mirror in its place.
static constexpr uintptr_t WideMark = 0x9d3c'51b7'e642'0fa8;

static uintptr_t here() { return uintptr_t(__builtin_frame_address(0)); }

/// From the stack to its shadow: far enough to be free, and near enough to be
/// out of the mirror's way.
static constexpr uintptr_t distance(uintptr_t Place) {
  uintptr_t Size = (uintptr_t(1) << 39) + (Place << 32);
  return Place < Places / 2 ? -Size : Size;
}

static uintptr_t threadTag() {
  return uintptr_t(os::threadId()) * 8 * Places % Slack;
}

/// The addresses that have slots before a narrow shadow grows.
static Range stackOf(uintptr_t Base) {
  uintptr_t Start = 2 * (alignDown(Base, Slack) - distance(Base / 8 % Places));
  return {Start, Start + 4 * Granule};
}

static Range pagesOf(uintptr_t Base) {
  Range Stack = stackOf(Base);
  uintptr_t Start = alignDown(Base, Slack) + Stack.Start / 2;
  return {Start, Start + Stack.size() / 2 + Slack + PageSize};
}

/// A base can also be inherited, and then describes memory that may be gone.
static bool isOwnNarrow(uintptr_t Base) {
  return Base % 8 == Signature &&
         alignDown(Base % Slack, 8 * Places) == threadTag();
}

static bool setBase(uintptr_t Base) {
  // A sandbox may report success without setting the base.
  return !os::setGsBase(Base) && askForBase() == Base;
}

static void unmap(Range Pages) { os::unmap(Pages.Start, Pages.size()); }

static bool mapExactly(Range Pages, int Protection, int Flags) {
  long Got = os::map(Pages.Start, Pages.size(), Protection, Flags);
  if (!failed(Got) && uintptr_t(Got) != Pages.Start)
    os::unmap(Got, Pages.size());
  return uintptr_t(Got) == Pages.Start;
}

static void copySlots(uintptr_t FromBase, uintptr_t ToBase, Range Stack) {
  uintptr_t From = FromBase + Stack.Start / 2, To = ToBase + Stack.Start / 2;
  size_t Size = Stack.empty() ? 0 : Stack.size() / 2;
  arch::copyBytes(reinterpret_cast<void *>(To), reinterpret_cast<void *>(From),
                  Size);
}

/// The lowest page that a mapping which started at \p Start has grown to. The
/// kernel keeps a gap below it.
static uintptr_t grownStart(uintptr_t Start) {
  while (!os::checkMapped(Start - PageSize, PageSize))
    Start -= PageSize;
  return Start;
}

/// Maps a narrow shadow for the calling stack. Returns its base, or zero.
static uintptr_t mapNarrow() {
  uintptr_t Start = alignDown(here() - min(here(), 2 * Granule), Granule);
  for (uintptr_t Place = 0; Place < Places; ++Place) {
    uintptr_t Base =
        Start / 2 + distance(Place) + threadTag() + 8 * Place + Signature;
    Range Pages = pagesOf(Base);
    if (!mapExactly({Pages.Start - PageSize, Pages.End}, PROT_READ | PROT_WRITE,
                    MAP_GROWSDOWN))
      continue;
    // That has shown the page below to be free, as grownStart() needs.
    unmap({Pages.Start - PageSize, Pages.Start});
    if (setBase(Base))
      return Base;
    unmap(Pages);
  }
  return 0;
}

static bool mapWide() {
  if (!os::isMainThread() ||
      !mapExactly(WidePages, PROT_NONE, MAP_NORESERVE | MAP_FIXED_NOREPLACE))
    return false;
  const uintptr_t Start = WidePages.Start, Size = WidePages.size();
  os::advise(Start, Size, os::Advice::NoHugePages);
  // Locked memory refuses the first advice, and would be filled at once.
  if (os::advise(Start, PageSize, os::Advice::Discard) ||
      os::advise(Start, Size, os::Advice::ExcludeFromDumps) ||
      os::protect(Start, Size, PROT_READ | PROT_WRITE) ||
      !setBase(WideOrigin)) {
    unmap(WidePages);
    return false;
  }
  *reinterpret_cast<uintptr_t *>(Start) = WideMark;
  return true;
}

/// Whether the narrow shadow at \p Base has a slot for the calling frame.
static bool servesThisStack(uintptr_t Base) {
  Range Stack = stackOf(Base);
  if (here() >= Stack.Start)
    return here() < Stack.End;
  uintptr_t Slot = Base + here() / 2;
  return isReadable(Slot) && Slot >= grownStart(pagesOf(Base).Start);
}

__attribute__((weak)) bool provisional::isBase(uintptr_t Base) {
  return Base % 8 == Signature || Base == WideOrigin;
}

__attribute__((weak)) uintptr_t provisional::askForBase() {
  volatile uintptr_t Found = 0;
  os::getGsBase(Found);
  uintptr_t Base = Found;
  Found = 0; // It may be the secret origin.
  return Base;
}

__attribute__((weak)) void provisional::unmapGrown(Range Pages) {
  unmap({grownStart(Pages.Start), Pages.End});
}

__attribute__((weak)) Range provisional::narrowPages() {
  const uintptr_t Base = askForBase();
  return isOwnNarrow(Base) ? pagesOf(Base) : Range{};
}

__attribute__((weak)) void provisional::release(uintptr_t Base) {
  unmapGrown(pagesOf(Base));
}

__attribute__((weak)) bool provisional::ensure() {
  const uintptr_t Base = askForBase();
  if (isOrigin(Base) || (Base == WideOrigin && os::isMainThread()))
    return true;
  if (!isOwnNarrow(Base))
    return (!Base || isBase(Base)) && mapNarrow();
  if (servesThisStack(Base))
    return true;
  // A thread can have inherited a base with its own tag.
  const Range Pages = pagesOf(Base);
  if (!isReadable(Pages.Start) || !mapWide())
    return mapNarrow();
  const uintptr_t Lowest = grownStart(Pages.Start);
  copySlots(Base, WideOrigin, {2 * (Lowest - Base), stackOf(Base).End});
  release(Base);
  return true;
}

__attribute__((weak)) bool provisional::ensureWide() {
  const uintptr_t Base = askForBase();
  if ((Base && !isOwnNarrow(Base)) || !mapWide())
    return ensure();
  if (Base)
    release(Base);
  return true;
}

__attribute__((weak)) void provisional::narrow(uintptr_t Top) {
  if (askForBase() != WideOrigin)
    return;
  if (!isReadable(WidePages.Start) ||
      *reinterpret_cast<const uintptr_t *>(WidePages.Start) != WideMark) {
    setBase(0);
    return;
  }
  if (uintptr_t Base = mapNarrow())
    copySlots(WideOrigin, Base, {here(), min(stackOf(Base).End, Top)});
  unmap(WidePages);
}

__attribute__((weak)) bool
provisional::copyLiveSlots(uintptr_t Base, uintptr_t Origin, uintptr_t Top) {
  if (!isOwnNarrow(Base) || !servesThisStack(Base))
    return false;
  copySlots(Base, Origin, {here(), min(stackOf(Base).End, Top)});
  return true;
}
