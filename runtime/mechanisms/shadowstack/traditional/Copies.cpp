//===- Copies.cpp - Entries of a stack that is copied ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A run of the compact stack is saved as it is, with its pending entries, so
// that a task which a signal has preempted finds each entry where it left it.
// The loose slots follow as entries too, and an entry of zeroes ends them.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/traditional/Copies.h"
#include "core/Print.h"
#include "mechanisms/shadowstack/traditional/Entries.h"

using namespace backstop;
using namespace backstop::traditional;

/// Return addresses lie at least this far apart.
static constexpr uintptr_t Stride = 1 << BACKSTOP_LOOSE_SHIFT;

/// The newest entry above \p Position, or the last pending one on top of that.
static volatile Entry *lastAbove(uintptr_t Position) {
  volatile Entry *E = skipBelow(Position);
  while (E < top() && !E[1].Position)
    ++E;
  return E;
}

/// The part of \p Positions that lies on the thread's own stack.
static Range ownPart(const CompactStack *Stack, Range Positions) {
  return Stack ? Positions.within(Stack->Positions) : Range{};
}

static void saveRun(Range Positions, CopyWriter &Copy) {
  if (Positions.empty()) {
    Copy.write(size_t(0));
    return;
  }
  const volatile Entry *Above = skipBelow(Positions.End);
  size_t Count = lastAbove(Positions.Start) - Above;
  Copy.write(Count);
  Copy.writeBytes(const_cast<const Entry *>(Above + 1), Count * sizeof(Entry));
}

static void appendRun(CompactStack &Stack, CopyReader &Copy) {
  for (auto Count = Copy.read<size_t>(); Count; --Count)
    append(Stack, Copy.read<Entry>());
}

static void restoreRun(CompactStack &Stack, Range Positions, CopyReader &Copy) {
  // A protected scheduler may be running below the range, on the same stack.
  auto Here = uintptr_t(__builtin_frame_address(0));
  Range Below = {ifHolds(&Stack, Here) ? Here : Stack.Positions.Start,
                 Positions.Start};
  CopyHandle Scheduler = 0;
  if (!Below.empty() && skipBelow(Below.Start) != skipBelow(Below.End)) {
    CopyWriter Kept;
    saveRun(Below, Kept);
    Scheduler = Kept.finish();
  }
  truncate(Stack, skipBelow(Positions.End));
  appendRun(Stack, Copy);
  if (Scheduler) {
    CopyReader Kept(Scheduler);
    appendRun(Stack, Kept);
    releaseCopy(Scheduler);
  }
}

/// Calls \p Visit for each of \p Positions whose frame would use a loose slot.
template <typename Visitor>
static void forEachLoose(Range Positions, Visitor Visit) {
  const CompactStack *Stack = currentStack();
  if (Stack && Stack->Guests.empty() &&
      ownPart(Stack, Positions).size() == Positions.size())
    return;
  for (uintptr_t At = Positions.Start; At < Positions.End; At += Stride)
    if (!ifHolds(Stack, At))
      Visit(At);
}

size_t traditional::mostSavedFor(Range Positions) {
  return sizeof(size_t) + (Positions.size() / Stride + 1) * sizeof(Entry);
}

void traditional::saveEntries(Range Positions, CopyWriter &Copy) {
  saveRun(ownPart(currentStack(), Positions), Copy);
  forEachLoose(Positions, [&](uintptr_t Position) {
    if (uintptr_t Value = looseSlots().peek(Position))
      Copy.write(Entry{Value, Position});
  });
  Copy.write(Entry{});
}

void traditional::restoreEntries(Range Positions, CopyReader &Copy) {
  CompactStack *Stack = currentStack();
  if (Range Own = ownPart(Stack, Positions); !Own.empty())
    restoreRun(*Stack, Own, Copy);
  else if (Copy.read<size_t>())
    fatal("bad-stack-copy",
          "the return addresses at 0x%lx belong to another thread's own "
          "stack\nHINT: restore them on the thread that saved them",
          Positions.Start);

  forEachLoose(Positions,
               [](uintptr_t Position) { looseSlots().take(Position); });
  for (auto E = Copy.read<Entry>(); E.Position; E = Copy.read<Entry>())
    looseSlots().put(E.Position, E.Value, mapHidden);
}
