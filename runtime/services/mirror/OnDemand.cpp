//===- OnDemand.cpp - Slots for stacks as they come and go ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Serves what the program and the mechanisms say about stacks: that one is
// about to be used, and that one is gone.
//
//===----------------------------------------------------------------------===//

#include "core/Hooks.h"
#include "core/Print.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/glibc/Process.h"
#include "services/mirror/Process.h"
#include "services/mirror/Segment.h"
#include "services/mirror/Shrink.h"
#include "services/mirror/ThreadStack.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

/// A program that has noted this many stacks has fibres, and not just a few
/// signal stacks.
static constexpr unsigned ManyStacks = 64;

void __backstop_mirror_fail_v1(long Error, uintptr_t Address) {
  if (Error == -EEXIST)
    fatal("stack-outside-mirror",
          "another mapping lies where the stack at 0x%lx has its slots\nHINT: "
          "the mirror's place is random, so this is likely only beside "
          "mappings of many TiB; make those before loading protected code",
          Address);
  fatal("stack-outside-mirror",
        "cannot map slots for the stack at 0x%lx: %s\nHINT: raise ulimit -v or "
        "vm.max_map_count, or have the sandbox allow mmap",
        Address, describeError(Error));
}

__attribute__((noinline)) static bool isServed(Range Addresses) {
  return hasSlots(processOrigin(), Addresses);
}

__attribute__((noinline)) static void mapOrFail(Range Addresses) {
  // Rounding keeps the number of mappings down.
  constexpr uintptr_t Step = WindowSize / 4;
  if (long Error = mapSlots(processOrigin(), {alignDown(Addresses.Start, Step),
                                              alignUp(Addresses.End, Step)}))
    __backstop_mirror_fail_v1(Error, Addresses.Start);
}

/// Tries to make the slots of a few \p Addresses grow, without a fault.
__attribute__((noinline)) static bool grow(Range Addresses) {
  const Range Slots = slotsOf(processOrigin(), Addresses);
  return Slots.size() <= PageSize && isReadable(Slots.Start) &&
         isReadable(Slots.End - 1);
}

void backstop::requireSlots(Range Addresses) {
  if (isServed(Addresses))
    return;
  if (!threadWordsAt(threadWordsOffset()).OwnStack.contains(Addresses) ||
      !grow(Addresses))
    mapOrFail(Addresses);
  forgetOrigin(MappingDepth);
}

/// The stack may never be used, so a failure is left to the code that uses it.
/// Returns how deep its calls have gone.
__attribute__((noinline)) static size_t prepareStack(Range Stack) {
  const uintptr_t Origin = processOrigin();
  if (!Origin)
    return 0;
  if (unsigned &Count = headerOf(Origin).NotedStacks; Count < ManyStacks)
    ++Count;
  const bool HadSlots = hasSlots(Origin, Stack);
  mapStack(Origin, Stack);
  if (HadSlots)
    return ThreadDepth / 2;
  catchFaultsIfSlotsGrow();
  return MappingDepth;
}

static void noteStack(const void *Start, size_t Size) {
  // Some callers of makecontext know only the top, and overstate the size.
  constexpr size_t MostDepth = size_t(1) << 30;
  const uintptr_t End = uintptr_t(Start) + Size;
  const Range Stack = {End - min(Size, MostDepth), End};
  if (Process->HasMirror && !Stack.empty() && UserSpace.contains(Stack))
    forgetOrigin(prepareStack(Stack));
}

static void noteClone(void *Top, int) {
  const size_t Size = min(uintptr_t(Top) - UserSpace.Start, Margin);
  noteStack(static_cast<char *>(Top) - Size, Size);
}

static void forgetStack(const void *Start, size_t Size) {
  if (Process->HasMirror)
    releaseShadowOf({uintptr_t(Start), uintptr_t(Start) + Size});
  forgetOrigin(ThreadDepth);
}

void backstop::addOnDemandHooks() {
  addHooks({{hook::NoteStack, noteStack},
            {hook::NoteClone, noteClone},
            {hook::ForgetStack, forgetStack},
            {hook::AddressSpaceWanted, shrinkMirror},
            {hook::AddressSpaceRefused, adaptToUnseenLimit},
            {hook::AddressSpaceLimited, noteAddressLimit}});
}

/// Gives back the page that holds \p Slots, if nothing else is in it.
static void releaseSharedPage(uintptr_t Origin, Range Slots) {
  if (Slots.empty() || !hasSlots(Origin, {ownerOf(Origin, Slots.Start),
                                          ownerOf(Origin, Slots.End) - 16}))
    return;
  const Range Page = Slots.outerPages();
  for (uintptr_t At = Page.Start; At < Page.End; At += sizeof(At))
    if (!Slots.contains({At, At + sizeof(At)}) &&
        *reinterpret_cast<uintptr_t *>(At))
      return;
  os::advise(Page.Start, PageSize, os::Advice::Discard);
}

__attribute__((noinline)) static void releaseUnmapped(Range Addresses) {
  const uintptr_t Origin = processOrigin();
  if (!Origin || headerOf(Origin).NotedStacks < ManyStacks)
    return;
  releaseShadowOf(Addresses);
  // A stack's busiest slots share a page with those of its upper neighbour, in
  // which another thread might be starting to write.
  if (!libc::isSingleThreaded())
    return;
  const Range Slots = {Origin + Addresses.Start / 2,
                       Origin + Addresses.End / 2};
  releaseSharedPage(Origin, {Slots.Start, Slots.innerPages().Start});
  releaseSharedPage(Origin, {Slots.innerPages().End, Slots.End});
}

void __backstop_mirror_note_unmapping_v1(uintptr_t Start, size_t Size) {
  const Range Addresses = {Start, Start + Size};
  if (!Process->HasMirror || Start % PageSize || Size < 4 * PageSize ||
      Addresses.empty() || !UserSpace.contains(Addresses))
    return;
  releaseUnmapped(Addresses.outerPages());
  forgetOrigin(ThreadDepth);
}
