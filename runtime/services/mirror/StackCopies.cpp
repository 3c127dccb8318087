//===- StackCopies.cpp - Return addresses of a stack that is copied -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Serves the functions of backstop.h for schedulers whose tasks take turns on
// one stack. A saved copy starts with the bytes of the mirror's slots, whatever
// they mean. One part follows for each mechanism that had hook::SaveCopyPart
// when the copy was made.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/Print.h"
#include "services/mirror/CopyStore.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"

using namespace backstop;

namespace {
struct CopyHeader {
  Range Positions;
  bool HasMirror;
  unsigned PartCount;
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
  CopyHeader Header = {Positions, Process->HasMirror, 0};
  for ([[maybe_unused]] auto *Save : hook::SaveCopyPart)
    ++Header.PartCount;
  return Header;
}

static bool isEmpty(const CopyHeader &Header) {
  return Header.Positions.empty() || (!Header.HasMirror && !Header.PartCount);
}

static void *firstSlotOf(Range Positions) {
  requireSlots(Positions);
  return reinterpret_cast<void *>(processOrigin() + Positions.Start / 2);
}

__attribute__((noinline)) static CopyHandle save(const CopyHeader &Header) {
  CopyWriter Copy;
  Copy.write(Header);
  if (Header.HasMirror)
    Copy.writeBytes(firstSlotOf(Header.Positions), Header.Positions.size() / 2);
  unsigned Done = 0;
  for (auto *Save : hook::SaveCopyPart)
    if (Done++ < Header.PartCount)
      Save(Header.Positions, Copy);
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
  unsigned Done = 0;
  for (auto *Restore : hook::RestoreCopyPart)
    if (Done++ < Header.PartCount)
      Restore(Positions, Copy);
}

static size_t measureCopy(const void *Start, size_t Size) {
  const CopyHeader Header = describe(positionsIn(Start, Size));
  if (isEmpty(Header))
    return 0;
  size_t Bytes =
      sizeof(Header) + (Header.HasMirror ? Header.Positions.size() / 2 : 0);
  for (auto *PartSize : hook::CopyPartSize)
    Bytes += PartSize(Header.Positions);
  return footprintOfCopy(Bytes);
}

static CopyHandle saveCopy(const void *Start, size_t Size) {
  const CopyHeader Header = describe(positionsIn(Start, Size));
  if (isEmpty(Header))
    return 0;
  CopyHandle Handle = save(Header);
  forgetOrigin(CopyDepth);
  return Handle;
}

static void restoreCopy(CopyHandle Saved, const void *Start, size_t Size) {
  for (auto *Run : hook::RestoringCopy)
    Run();
  restore(Saved, positionsIn(Start, Size));
  forgetOrigin(CopyDepth);
}

static void discardCopy(CopyHandle Saved) {
  releaseCopy(Saved);
  forgetOrigin(CopyDepth);
}

void backstop::addCopyHooks() {
  addHooks({{hook::ReturnAddressesSize, measureCopy},
            {hook::SaveReturnAddresses, saveCopy},
            {hook::RestoreReturnAddresses, restoreCopy},
            {hook::ReleaseReturnAddresses, discardCopy}});
}
