//===- StackCopies.cpp - Return addresses of a stack that is copied -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The public functions for schedulers whose tasks take turns on one stack. A
// copy has a part for each layout that had started when it was made. The
// mirror's part is opaque bytes, since the split stack keeps return stacks in
// the same slots.
//
//===----------------------------------------------------------------------===//

#include "backstop/backstop.h"
#include "core/Print.h"
#include "core/ReturnStacks.h"
#include "mechanisms/shadowstack/CopyStore.h"
#include "mechanisms/shadowstack/traditional/Copies.h"
#include "mechanisms/splitstack/Interface.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"

using namespace backstop;

namespace {
struct CopyHeader {
  Range Positions;
  bool HasMirror, HasTraditional;
};
} // namespace

/// How deep the calls go that handle the addresses of slots and copies.
static constexpr size_t CopyDepth = 1024;

/// Moves each end up to the next place where a return address can lie, so that
/// neighbouring ranges share no slot.
static Range positionsIn(const void *Start, size_t Size) {
  auto Next = [](uintptr_t Address) { return alignUp(Address + 8, 16) - 8; };
  return {Next(uintptr_t(Start)), Next(uintptr_t(Start) + Size)};
}

static CopyHeader describe(Range Positions) {
  return {Positions, Process->HasMirror, Process->Traditional.Key != 0};
}

static bool isEmpty(const CopyHeader &Header) {
  return Header.Positions.empty() ||
         (!Header.HasMirror && !Header.HasTraditional);
}

static void *firstSlotOf(Range Positions) {
  return reinterpret_cast<void *>(processOrigin() + Positions.Start / 2);
}

__attribute__((noinline)) static CopyHandle save(const CopyHeader &Header) {
  CopyWriter Copy;
  Copy.write(Header);
  if (Header.HasMirror)
    Copy.writeBytes(firstSlotOf(Header.Positions), Header.Positions.size() / 2);
  if (Header.HasTraditional)
    traditional::saveEntries(Header.Positions, Copy);
  return Copy.finish();
}

__attribute__((noinline)) static void restore(CopyHandle Handle,
                                              Range Positions) {
  CopyReader Copy(Handle);
  const auto Header = Copy.read<CopyHeader>();
  if (Header.Positions.Start != Positions.Start ||
      Header.Positions.End != Positions.End)
    fatal("bad-stack-copy",
          "the return addresses of 0x%lx-0x%lx cannot be restored to "
          "0x%lx-0x%lx\nHINT: restore each copy to the range that it was saved "
          "from",
          Header.Positions.Start, Header.Positions.End, Positions.Start,
          Positions.End);
  if (Header.HasMirror)
    Copy.readBytes(firstSlotOf(Positions), Positions.size() / 2);
  if (Header.HasTraditional)
    traditional::restoreEntries(Positions, Copy);
}

size_t __backstop_return_addresses_size(const void *Start, size_t Size) {
  const CopyHeader Header = describe(positionsIn(Start, Size));
  if (isEmpty(Header))
    return 0;
  return footprintOfCopy(
      sizeof(Header) + (Header.HasMirror ? Header.Positions.size() / 2 : 0) +
      (Header.HasTraditional ? traditional::mostSavedFor(Header.Positions)
                             : 0));
}

backstop_return_addresses __backstop_save_return_addresses(const void *Start,
                                                           size_t Size) {
  const CopyHeader Header = describe(positionsIn(Start, Size));
  if (isEmpty(Header))
    return 0;
  CopyHandle Handle = save(Header);
  forgetOrigin(CopyDepth);
  return Handle;
}

void __backstop_restore_return_addresses(backstop_return_addresses Saved,
                                         const void *Start, size_t Size) {
  if (!Saved)
    return;
  // The split stack then notices if this changes the caller's own return stack.
  if (returnStackOrigin())
    __backstop_splitstack_suspend_v2();
  restore(Saved, positionsIn(Start, Size));
  forgetOrigin(CopyDepth);
}

void __backstop_release_return_addresses(backstop_return_addresses Saved) {
  if (!Saved)
    return;
  releaseCopy(Saved);
  forgetOrigin(CopyDepth);
}
