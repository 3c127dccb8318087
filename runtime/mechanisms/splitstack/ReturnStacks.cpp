//===- ReturnStacks.cpp - The mirror as a home for return stacks ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The origin is kept in a read-only page, as each split-stack module keeps it
// in its own. Slots that have been added to core dumps stay so: libc reuses its
// stacks, and the slots of neighbouring ones share a mapping.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/ReturnStacks.h"
#include "core/Print.h"
#include "core/Sealed.h"
#include "os/Memory.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/Reserve.h"
#include "services/mirror/Segment.h"
#include "services/mirror/ThreadStack.h"

#include <sys/resource.h>

using namespace backstop;
using namespace backstop::splitstack;

namespace {
struct MirrorExtent {
  uintptr_t Origin;
  /// This is null unless the mirror is in pieces.
  const RangeSet *Pieces;
};
} // namespace

static Sealed<MirrorExtent> Extent;

uintptr_t splitstack::returnStackOrigin() {
  return __atomic_load_n(&Extent->Origin, __ATOMIC_ACQUIRE);
}

Range splitstack::mirrorPieceAround(uintptr_t Address) {
  const uintptr_t Origin = returnStackOrigin();
  if (Origin & IsInPieces) {
    for (Range Piece : *Extent->Pieces)
      if (Piece.contains(Address))
        return Piece;
    return {};
  }
  const Range Whole = shadowFor({Origin, Origin + MirrorSize});
  return Origin && Whole.contains(Address) ? Whole : Range();
}

bool splitstack::isInReturnStacks(uintptr_t Address) {
  return !mirrorPieceAround(Address).empty();
}

static void requireSuccess(long Result) {
  if (failed(Result))
    fatal("shadow-setup-failed",
          "cannot list the pieces of the mirror: %s\nHINT: mount /proc, or run "
          "with ASLR on and the default ulimit -s and ulimit -v",
          describeError(Result));
}

template <typename Visitor>
static void forEachPiece(uintptr_t Origin, Visitor Visit) {
  MapsReader Reader;
  requireSuccess(Reader.error());
  char Name[2];
  for (Mapping Entry; Reader.next(Entry, Name, sizeof(Name));)
    if (!Name[0] && isPartOfMirror(Entry, Origin))
      Visit(Range{Entry.Start, Entry.End});
}

/// The kernel is asked, since another copy of the runtime may have made them.
static const RangeSet *listPieces(uintptr_t Origin) {
  size_t Count = 0;
  forEachPiece(Origin, [&](Range) { ++Count; });
  const size_t Size = sizeof(RangeSet) + Count * sizeof(Range);
  long Storage = mapAnywhere(Size, PROT_READ | PROT_WRITE);
  requireSuccess(Storage);
  auto *Pieces = reinterpret_cast<RangeSet *>(Storage);
  RangeSet Found(reinterpret_cast<Range *>(Pieces + 1), Count);
  forEachPiece(Origin, [&](Range Piece) { Found.add(Piece); });
  copyBytes(Pieces, &Found, sizeof(Found));
  setWritable(Pieces, Size, false);
  return Pieces;
}

/// Returns the end of the pages that it has added.
static uintptr_t dumpSlotsOf(Range Stack) {
  Range Pages = slotsOf(returnStackOrigin(), Stack).outerPages();
  os::advise(Pages.Start, Pages.size(), os::Advice::IncludeInDumps);
  return Pages.End;
}

static void dumpMainReturnStack() {
  // A dump that goes to a pipe also holds the pages that were never used.
  constexpr uintptr_t MaxDepth = 256 << 20;
  uintptr_t Top = stackTop();
  uintptr_t End =
      dumpSlotsOf({Top - min(softLimit(RLIMIT_STACK), MaxDepth), Top});
  // That has split the mapping. These slots belong to the environment.
  if (isInReturnStacks(End))
    deterLocking(End);
}

void splitstack::holdReturnStacks() {
  uintptr_t Origin = recordOrigin();
  const RangeSet *Pieces = Origin & IsInPieces ? listPieces(Origin) : nullptr;
  MirrorExtent &State = Extent.unseal();
  State.Pieces = Pieces;
  __atomic_store_n(&State.Origin, Origin, __ATOMIC_RELEASE);
  Extent.seal();
  dumpMainReturnStack();
}

void splitstack::dumpThreadReturnStack() {
  if (!returnStackOrigin())
    return;
  if (Range Stack = findThreadStack(); !Stack.empty())
    dumpSlotsOf(Stack);
}
