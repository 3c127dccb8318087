//===- Entries.cpp - The slow paths of the traditional layout -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An entry is stale once the thread runs at or above its position: a longjmp or
// an exception has abandoned its frame. Stale entries are dropped wherever rsp
// can be trusted, which is everywhere but in a function that loads rsp from
// something that a bug can overwrite. The compiler has such a function drop
// them after each call, and marks its entry, which must then not be skipped.
// So unwinding needs no hook, and a pivot is not taken for it.
//
// A signal handler may run between any two of these steps. It works below the
// interrupted position, and so drops only what is being dropped anyway.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/shadowstack/traditional/Entries.h"
#include "abi/ReturnKeys.h"
#include "core/Print.h"
#include "mechanisms/shadowstack/Overwrite.h"
#include "mechanisms/shadowstack/traditional/Thread.h"
#include "os/Signals.h"

using namespace backstop;
using namespace backstop::traditional;

// An entry's position is lowered by one of these so that the stubs cannot pop
// it. The order of the entries stays as it is.
/// The floor was lowered for this frame's callees, and has to go back.
static constexpr uintptr_t LoweredFloor = 1;
/// The value has moved to the loose slots.
static constexpr uintptr_t Moved = 2;

static constexpr uintptr_t CanPivot = uintptr_t(1) << BACKSTOP_CAN_PIVOT_BIT;
static_assert(!(makeKey(UINT64_MAX) & CanPivot),
              "an encrypted return address would look marked");

/// The kernel puts more than this between a frame and a signal handler's.
static constexpr uintptr_t SmallestSignalFrame = 1024;

/// A stack grows after this many pushes that a larger one would have spared the
/// slow path. So large frames take address space only where that saves time.
static constexpr uintptr_t SlowPushesPerStep = 1024;

volatile Entry *traditional::top() {
  return decode<volatile Entry>(thread().Top);
}

static bool isEntryOf(const volatile Entry &E, uintptr_t Position) {
  return E.Position == Position || E.Position == Position - LoweredFloor;
}

volatile Entry *traditional::skipBelow(uintptr_t Position) {
  volatile Entry *E = top();
  while (E->Position < Position - LoweredFloor)
    --E;
  return E;
}

/// The lowest position at which the stubs can push unchecked, given \p Room
/// for that many bytes of entries below \p Position.
static uintptr_t floorFor(const CompactStack &Stack, uintptr_t Position,
                          uintptr_t Room) {
  return Position - min(Room, Position - Stack.Positions.Start);
}

static uintptr_t roomAbove(const CompactStack &Stack, const volatile Entry *E) {
  return uintptr_t(Stack.End) - uintptr_t(E + 1);
}

/// The lowest position down to which the smallest frames would all fit.
static uintptr_t reachOf(const CompactStack &Stack) {
  return floorFor(Stack, Stack.Positions.End, roomAbove(Stack, &Stack.Bottom));
}

/// The floor that holds whichever frames are live.
static uintptr_t usualFloor(const CompactStack &Stack) {
  return Stack.Guests.empty() ? reachOf(Stack) : UINTPTR_MAX;
}

void traditional::truncate(const CompactStack &Stack, volatile Entry *NewTop) {
  thread().Floor = usualFloor(Stack);
  for (volatile Entry *E = top(); E > NewTop; --E)
    E->Position = 0;
  thread().Top = encode(NewTop);
}

void traditional::append(CompactStack &Stack, Entry New) {
  volatile Entry *Place = top() + 1;
  if (Place >= Stack.End && !grow(Stack))
    fatal("shadow-stack-overflow",
          "this thread has more than %zu protected frames\nHINT: if the "
          "recursion is meant, raise shadow_stack_kb in BACKSTOP_OPTIONS",
          size_t(top() - &Stack.Bottom));
  thread().Top = encode(Place);
  Place->Position = New.Position;
  Place->Value = New.Value;
}

static void push(uintptr_t Position, uintptr_t Value) {
  if (!Process->Mappings)
    return putLate(Position, Value);
  CompactStack *Stack = ifHolds(requireStack(), Position);
  if (!Stack) {
    looseSlots().put(Position, Value, mapHidden);
    return;
  }
  if (Position >= Stack->Guests.End)
    Stack->Guests.End = 0;

  // Pending entries stay if this may be a handler that interrupted their owner.
  // It is not if they lie on stale ones, and there are no more such owners than
  // there is room for signals.
  volatile Entry *Below = top(), *Live = Below;
  for (; Live->Position <= Position; --Live)
    if (Live->Position)
      Below = Live - 1;
  Below = Live + min<uintptr_t>(Below - Live, (Live->Position - Position) /
                                                  SmallestSignalFrame);
  truncate(*Stack, Below);

  if (Position < reachOf(*Stack) &&
      ++Stack->SlowPushes % SlowPushesPerStep == 0)
    grow(*Stack);
  if (!roomAbove(*Stack, Below) && Stack->End < Stack->Limit && !grow(*Stack)) {
    // This frame and its callees become guests, whose slots can lie anywhere.
    noteStack(0, Position + sizeof(uintptr_t), /*IsConcurrent=*/true);
    looseSlots().put(Position, Value, mapHidden);
    return;
  }

  bool Lowers = Position < usualFloor(*Stack);
  append(*Stack, {Value, Position - (Lowers ? LoweredFloor : 0)});
  if (Lowers)
    thread().Floor = floorFor(*Stack, Position, roomAbove(*Stack, Below + 1));
}

/// Whether a function that can pivot was skipped to get to \p Found. Others can
/// have been abandoned in a signal handler, with no resync to follow.
static bool hasPivotedTo(const CompactStack &Stack,
                         const volatile Entry *Found) {
  // Such a frame's rsp can lie among the guests, where resync does nothing.
  if (!Stack.Guests.empty() && Found->Position >= Stack.Guests.End)
    return false;
  for (volatile Entry *E = top(); E > Found; --E)
    if (E->Position && (E->Value & CanPivot))
      return true;
  return false;
}

/// Returns zero, which no return address equals, if the frame has no entry.
static uintptr_t pop(uintptr_t Position, bool Exact) {
  if (!Process->Mappings)
    return takeLate(Position);
  CompactStack *Stack = ifHolds(currentStack(), Position);
  if (!Stack)
    return looseSlots().take(Position);
  volatile Entry *Found = skipBelow(Position);
  if (!isEntryOf(*Found, Position) || (Exact && hasPivotedTo(*Stack, Found)))
    return 0;
  uintptr_t Value = Found->Value;
  truncate(*Stack, Found - 1);
  return Value;
}

static void resync(uintptr_t Position) {
  if (CompactStack *Stack = ifHolds(currentStack(), Position))
    truncate(*Stack, skipBelow(Position));
}

/// A function that can pivot is about to call. Its entry must lie above rsp.
static void verify(const SavedRegisters &Registers) {
  uintptr_t Position = Registers.callerSp();
  CompactStack *Stack = ifHolds(currentStack(), Position);
  if (!Stack || !hasPivotedTo(*Stack, skipBelow(Position)))
    return;
  Violation What = {};
  What.Kind = "stack-pivot";
  What.Subject = "stack pointer";
  What.Address = What.Found = Position;
  What.Expected = alignUp(top()->Position, sizeof(uintptr_t));
  What.Site = {Registers.ReturnAddress, Position, Registers.Rbp};
  What.Saved = findSaved;
  What.Hint = BACKSTOP_OVERWRITE_HINT BACKSTOP_HANDLER_HINT;
  reportOverwrite(What);
}

void traditional::serve(SavedRegisters &Registers) {
  uintptr_t Wanted = Registers.Argument;
  if (Wanted == BACKSTOP_PUSH)
    push(Registers.R11, Registers.R10);
  else if (Wanted == BACKSTOP_RESYNC)
    resync(Registers.callerSp());
  else if (Wanted == BACKSTOP_VERIFY)
    verify(Registers);
  else
    Registers.R11 = pop(Registers.R10, Wanted == BACKSTOP_POP_EXACT);
}

uintptr_t traditional::findSaved(uintptr_t Position) {
  if (!ifHolds(currentStack(), Position))
    return looseSlots().peek(Position) & ~CanPivot;
  volatile Entry *Found = skipBelow(Position);
  return isEntryOf(*Found, Position) ? Found->Value & ~CanPivot : 0;
}

void traditional::noteStack(uintptr_t Start, uintptr_t End, bool IsConcurrent) {
  Range Guest = {Start, End};
  CompactStack *Stack =
      Process->Secrets.PointerGuard ? requireStack() : nullptr;
  auto Here = uintptr_t(__builtin_frame_address(0));
  if (!Stack || Guest.empty() || !Stack->Positions.contains(Guest.End - 1))
    return;
  // What lies below a live frame is no guest, and it may not be said how far
  // down the new stack goes. But while two tasks share this thread's state,
  // neither may move the top or the floor.
  if (IsConcurrent)
    Guest.Start = Stack->Positions.Start;
  else if (ifHolds(Stack, Here))
    Guest.Start = max(Guest.Start, Here);
  if (Guest.empty())
    return;
  if (!Stack->Guests.empty())
    Guest = {min(Guest.Start, Stack->Guests.Start),
             max(Guest.End, Stack->Guests.End)};

  SignalSet Blocked = os::setSignalMask(AllSignals);
  // Frames that lie between two guests become loose with them.
  for (volatile Entry *E = top(); E > &Stack->Bottom; --E) {
    uintptr_t Position = alignUp(E->Position, sizeof(uintptr_t));
    if (!E->Value || !Guest.contains(Position))
      continue;
    looseSlots().put(Position, E->Value, mapHidden);
    E->Value = 0;
    E->Position = Position - Moved;
  }
  Stack->Guests = Guest;
  thread().Floor = usualFloor(*Stack);
  os::setSignalMask(Blocked);
}
