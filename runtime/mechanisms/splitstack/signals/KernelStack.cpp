//===- KernelStack.cpp - A thread's alternate stack in the mirror ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The stack takes the slots of an inaccessible mapping, which can be no data
// stack's.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/signals/KernelStack.h"
#include "arch/x86_64/CPU.h"
#include "core/Hooks.h"
#include "mechanisms/splitstack/ReturnStacks.h"
#include "mechanisms/splitstack/Thread.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Memory.h"
#include "os/Peek.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "services/mirror/Layout.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/ThreadStack.h"
#include "services/mirror/slots/Stacks.h"

#include <sys/resource.h>

using namespace backstop;
using namespace backstop::splitstack;

namespace {
/// Lies just above the kernel stack.
struct Record {
  stack_t ProgramStack;
  /// The thread that may change it.
  long Owner;
  uintptr_t Reservation;
  Range OwnStack;
  /// The thread's descriptor in libc.
  uintptr_t Descriptor = arch::threadPointer();
  /// The reservation of the thread's next kernel stack, or zero.
  uintptr_t Next = 0;
  /// The thread's other kernel stacks on which a handler may still be running.
  /// Each has a bit, in their order.
  uint64_t Busy = 0;
};
} // namespace

/// When many signals are pending, the kernel writes all their frames at once.
/// The lower half doubles as the spare stack.
static constexpr size_t StackSize = 256 * 1024;
/// Has slots for the stack's whole pages wherever the origin lies in its page.
static constexpr size_t InaccessibleSize = 2 * (StackSize + PageSize);
/// The spare data stack follows, and then room for the last page of its slots.
static constexpr size_t SpareSize = StackSize / 2;
static constexpr size_t ReservationSize =
    InaccessibleSize + SpareSize + 2 * PageSize;
/// The slots of both stacks.
static constexpr size_t SlotsSize = StackSize + SpareSize / 2 + PageSize;

/// While this is zero, a checked longjmp needs no system call.
uintptr_t splitstack::__backstop_relay_stack_changes;

static void countChange() {
  __atomic_add_fetch(&__backstop_relay_stack_changes, 1, __ATOMIC_RELAXED);
}

stack_t splitstack::knownStack() {
  stack_t Known = NoStack;
  os::changeSignalStack(nullptr, &Known);
  return Known;
}

stack_t splitstack::apparentStack(const stack_t &Known) {
  auto *IsHidden = hook::IsHiddenStack.first();
  return IsHidden && IsHidden(Known) ? NoStack : Known;
}

static Record *recordAbove(const stack_t &Known) {
  if (!Known.ss_size || !isInReturnStacks(uintptr_t(Known.ss_sp)))
    return nullptr;
  return reinterpret_cast<Record *>(topOf(Known));
}

stack_t *splitstack::programStackBehind(const stack_t &Known) {
  Record *Found = recordAbove(Known);
  return Found ? &Found->ProgramStack : nullptr;
}

stack_t splitstack::spareStackIn(const stack_t &Known) {
  return {Known.ss_sp, 0, SpareSize};
}

bool splitstack::isInWayOfFrames(const stack_t &Known, uintptr_t Sp) {
  return isInUse(Known, Sp) &&
         !(recordAbove(Known) && holds(spareStackIn(Known), Sp));
}

stack_t splitstack::spareDataStackOf(const stack_t &Known) {
  const uintptr_t Start = recordAbove(Known)->Reservation + InaccessibleSize;
  return {reinterpret_cast<void *>(Start), 0, SpareSize};
}

bool splitstack::isOnOwnStack(const stack_t &Known, uintptr_t Sp) {
  const Range Own = recordAbove(Known)->OwnStack;
  return Own.empty() || Own.contains(Sp);
}

static Range findOwnStack() {
  if (Range Stack = findThreadStack(); !Stack.empty())
    return Stack;
  if (!os::isMainThread())
    return {};
  constexpr uintptr_t MostWithoutLimit = uintptr_t(1) << 40;
  const uintptr_t Top = stackTop();
  return {Top - min(os::getLimit(RLIMIT_STACK).rlim_cur, MostWithoutLimit),
          Top};
}

/// Tells the kernel of \p Known. It refuses that while rsp is on the present
/// alternate stack, so this takes rsp off it.
static long tellKernel(const stack_t &Known) {
  long Result = os::changeSignalStack(&Known, nullptr);
  if (Result != -EPERM)
    return Result;
  SignalSet Mask = os::setSignalMask(AllSignals);
  Result = os::replaceSignalStack(Known, topOf(Known));
  os::setSignalMask(Mask);
  return Result;
}

/// Makes the top of \p Memory a record, and the rest the kernel stack.
static bool install(stack_t Memory, Record Wanted) {
  const stack_t Known = {Memory.ss_sp, 0, Memory.ss_size - sizeof(Record)};
  Wanted.Owner = os::threadId();
  Wanted.ProgramStack.ss_flags &= ~SS_ONSTACK;
  *reinterpret_cast<Record *>(topOf(Known)) = Wanted;
  if (Wanted.ProgramStack.ss_size)
    countChange();
  return !failed(tellKernel(Known));
}

static stack_t pagesOf(uintptr_t Reservation) {
  return {reinterpret_cast<void *>(alignUp(slotOf(Reservation), PageSize)), 0,
          StackSize};
}

static Record &recordOf(uintptr_t Reservation) {
  return reinterpret_cast<Record *>(topOf(pagesOf(Reservation)))[-1];
}

/// Makes the kernel stack of \p Unused the known one.
static bool reinstall(Record Unused, const stack_t &ProgramStack,
                      uint64_t Busy) {
  Unused.ProgramStack = ProgramStack;
  Unused.Busy = Busy;
  return install(pagesOf(Unused.Reservation), Unused);
}

/// The record of the kernel stack in the reservation \p Noted, if that was made
/// for a thread with this one's descriptor.
static const Record *recordIn(uintptr_t Noted) {
  if (!Noted)
    return nullptr;
  const Record *Found = &recordOf(Noted);
  return isInReturnStacks(uintptr_t(Found)) &&
                 (isWhole(relay().Origin) || isReadable(uintptr_t(Found))) &&
                 Found->Reservation == Noted &&
                 Found->Descriptor == arch::threadPointer()
             ? Found
             : nullptr;
}

/// The record of the kernel stack that was made for this thread, if any. The
/// kernel may have been given another stack since.
static const Record *ownRecord() { return recordIn(thisThread().Reservation); }

/// Returns zero if there is no room.
static uintptr_t reserve() {
  long Reservation = os::map(0, ReservationSize, PROT_NONE, MAP_NORESERVE);
  if (failed(Reservation))
    return 0;
  if (!mapStack(relay().Origin,
                {uintptr_t(Reservation), Reservation + InaccessibleSize}))
    return Reservation;
  os::unmap(Reservation, ReservationSize);
  return 0;
}

/// A thread that is set up while it ends never releases its reservation. So
/// that is noted in a slot of the descriptor, for the next thread that has it.
static uintptr_t &latestReservation() {
  const uintptr_t Descriptor = arch::threadPointer();
  if (mapSlots(relay().Origin, {Descriptor, Descriptor + 32}))
    return thisThread().Reservation;
  return *reinterpret_cast<uintptr_t *>(
      alignUp(slotOf(Descriptor), sizeof(uintptr_t)));
}

bool splitstack::reclaimKernelStack(const stack_t &ProgramStack) {
  const Record *Own = ownRecord();
  return Own && (recordAbove(knownStack()) ||
                 reinstall(*Own, ProgramStack, /*Busy=*/0));
}

bool splitstack::isKnownToBeOwnStack(uintptr_t Sp) {
  const Record *Own = ownRecord();
  return Own && Own->OwnStack.contains(Sp);
}

/// If \p Sp lies on one of the thread's kernel stacks, gives its bit and those
/// of the stacks that were busy when its handler began. Otherwise gives zero.
static uint64_t findBusyStacks(uintptr_t Sp) {
  const Record *Own = isInReturnStacks(Sp) ? ownRecord() : nullptr;
  uint64_t Bit = 1;
  for (uintptr_t Each = Own ? Own->Reservation : 0; Each;
       Each = recordOf(Each).Next, Bit <<= 1)
    if (holds(pagesOf(Each), Sp))
      return recordOf(Each).Busy | Bit;
  return 0;
}

bool splitstack::isOnKernelStack(uintptr_t Sp) { return findBusyStacks(Sp); }

/// Gives the thread one more kernel stack, after its \p Last.
static bool append(Record &Last) {
  const uintptr_t Reservation = reserve();
  if (!Reservation)
    return false;
  recordOf(Reservation) = {NoStack, 0, Reservation, Last.OwnStack};
  Last.Next = Reservation;
  return true;
}

void splitstack::switchKernelStack(const stack_t &Known,
                                   uintptr_t Interrupted) {
  const Record *Present = recordAbove(Known), *Own = ownRecord();
  if (!Present || !Own) {
    reclaimKernelStack(Known);
    return;
  }
  // Earlier handlers may have left by a jump. As for the kernel, they are over
  // unless the interrupted code ran on a stack for handlers.
  uint64_t &Busy = recordOf(Present->Reservation).Busy;
  if (const uint64_t Outer = findBusyStacks(Interrupted))
    Busy = Outer;
  else if (Interrupted && !isInReturnStacks(Interrupted) &&
           !holds(Present->ProgramStack, Interrupted))
    Busy = 0;

  const uint64_t Taken = findBusyStacks(topOf(Known));
  Record *Free = &recordOf(Own->Reservation);
  for (uint64_t Bit = 1; Taken & Bit; Free = &recordOf(Free->Next))
    if (!(Bit <<= 1) || (!Free->Next && !append(*Free)))
      return;
  reinstall(*Free, Present->ProgramStack, Taken);
}

/// glibc's handler for setuid and its kin runs on the kernel stack. No other
/// may interrupt it, since that one would leave the stack looking free.
static void shieldSetIdHandler() {
  static bool Done;
  KernelAction Installed = {};
  // glibc installs it along with the first thread.
  if (__atomic_load_n(&Done, __ATOMIC_RELAXED) ||
      failed(os::changeSignalAction(libc::SetIdSignal, nullptr, &Installed)) ||
      !(Installed.Flags & SA_ONSTACK))
    return;
  Installed.Mask = AllSignals;
  os::changeSignalAction(libc::SetIdSignal, &Installed, nullptr);
  __atomic_store_n(&Done, true, __ATOMIC_RELAXED);
}

void splitstack::createKernelStack() {
  if (!relay().IsActive)
    return;
  const stack_t Known = apparentStack(knownStack());
  if (recordAbove(Known))
    return;
  shieldSetIdHandler();
  if (reclaimKernelStack(Known))
    return;
  uintptr_t &Reservation = latestReservation();
  const Record *Left = recordIn(Reservation);
  if (!Left)
    Reservation = reserve();
  if (!Reservation)
    return;
  thisThread().Reservation = Reservation;
  Record First = {Known, 0, Reservation, findOwnStack()};
  First.Next = Left ? Left->Next : 0;
  install(pagesOf(Reservation), First);
}

void splitstack::releaseKernelStack() {
  // The descriptor's slots are about to be discarded.
  if (relay().IsActive && !thisThread().Reservation)
    thisThread().Reservation = latestReservation();
  if (!ownRecord())
    return;
  const stack_t Known = knownStack();
  if (isOnKernelStack(topOf(Known)) &&
      failed(os::changeSignalStack(&recordAbove(Known)->ProgramStack, nullptr)))
    return;
  while (const uintptr_t Reservation = thisThread().Reservation) {
    thisThread().Reservation = recordOf(Reservation).Next;
    os::advise(uintptr_t(pagesOf(Reservation).ss_sp), SlotsSize,
               os::Advice::Discard);
    os::unmap(Reservation, ReservationSize);
  }
}

void splitstack::restoreProgramStack() {
  if (!__atomic_load_n(&__backstop_relay_stack_changes, __ATOMIC_RELAXED))
    return;
  const stack_t *Program = programStackBehind(knownStack());
  if (Program && Program->ss_size)
    os::changeSignalStack(Program, nullptr);
}

void splitstack::setProgramStack(const stack_t &Stack) {
  const stack_t Known = knownStack();
  Record *Present = recordAbove(Known);
  if (!Present) {
    os::changeSignalStack(&Stack, nullptr);
    return;
  }
  const stack_t &Old = Present->ProgramStack;
  if (Old.ss_sp == Stack.ss_sp && Old.ss_size == Stack.ss_size &&
      Old.ss_flags == Stack.ss_flags)
    return;
  countChange();
  // A vfork child shares the record, but not the kernel's idea of its place.
  if (Present->Owner != os::threadId() && Known.ss_size > StackSize * 3 / 4 &&
      install(Known, {Stack, 0, Present->Reservation, Present->OwnStack}))
    return;
  Present->ProgramStack = Stack;
}
