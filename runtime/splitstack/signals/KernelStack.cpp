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

#include "splitstack/signals/KernelStack.h"
#include "common/Peek.h"
#include "common/ReturnStacks.h"
#include "mirror/Layout.h"
#include "mirror/Process.h"
#include "mirror/Reserve.h"
#include "splitstack/signals/Relay.h"

#include <sys/mman.h>

using namespace backstop;
using namespace backstop::splitstack;

namespace {
/// Lies just above the kernel stack.
struct Record {
  stack_t ProgramStack;
  /// The thread that may change it.
  long Owner;
  uintptr_t Reservation;
};
} // namespace

/// The stub needs room for one frame. The rest is for handlers with SA_ONSTACK
/// that were installed behind our back.
static constexpr size_t StackSize = 64 * 1024;
/// Has slots for the stack's whole pages wherever the origin lies in its page.
static constexpr size_t ReservationSize = 2 * (StackSize + PageSize);

/// Spares most processes a system call in each checked longjmp.
static bool AnyProgramStack;

static stack_t knownStack() {
  stack_t Known = NoStack;
  sys(SYS_sigaltstack, nullptr, &Known);
  return Known;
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

/// Makes the top of \p Memory a record, and the rest the kernel stack.
static bool install(stack_t Memory, const stack_t &ProgramStack,
                    uintptr_t Reservation) {
  const stack_t Known = {Memory.ss_sp, 0, Memory.ss_size - sizeof(Record)};
  *reinterpret_cast<Record *>(topOf(Known)) = {ProgramStack, sys(SYS_gettid),
                                               Reservation};
  if (ProgramStack.ss_size)
    __atomic_store_n(&AnyProgramStack, true, __ATOMIC_RELAXED);
  return !failed(sys(SYS_sigaltstack, &Known, nullptr));
}

static void release(void *Pages, uintptr_t Reservation) {
  sys(SYS_madvise, Pages, StackSize, MADV_DONTNEED);
  sys(SYS_munmap, Reservation, ReservationSize);
}

void splitstack::createKernelStack() {
  const stack_t Known = knownStack();
  if (recordAbove(Known))
    return;
  long Reservation = mapAnywhere(ReservationSize, PROT_NONE);
  if (failed(Reservation))
    return;
  uintptr_t Start = alignUp(slotOf(Reservation), PageSize);
  auto *Pages = reinterpret_cast<void *>(Start);
  // A mirror with windows may have no slots for it.
  if (!isInReturnStacks(Start) || !isInReturnStacks(Start + StackSize - 1))
    sys(SYS_munmap, Reservation, ReservationSize);
  else if (!install({Pages, 0, StackSize}, Known, Reservation))
    release(Pages, Reservation);
}

void splitstack::setProgramStack(const stack_t &Stack) {
  const stack_t Known = knownStack();
  Record *Present = recordAbove(Known);
  if (!Present) {
    sys(SYS_sigaltstack, &Stack, nullptr);
    return;
  }
  // A vfork child shares the record, but not the kernel's idea of its place.
  if (Present->Owner != sys(SYS_gettid) && Known.ss_size > StackSize / 2 &&
      install(Known, Stack, Present->Reservation))
    return;
  Present->ProgramStack = Stack;
  __atomic_store_n(&AnyProgramStack, true, __ATOMIC_RELAXED);
}

/// glibc's handler for setuid and its kin runs on the kernel stack. No other
/// may interrupt it, since that one would leave the stack looking free.
static void shieldSetIdHandler() {
  static bool Done;
  struct {
    uintptr_t Handler, Flags, Restorer;
    SignalSet Mask;
  } Installed = {};
  if (__atomic_exchange_n(&Done, true, __ATOMIC_RELAXED) ||
      failed(sys(SYS_rt_sigaction, SetIdSignal, nullptr, &Installed,
                 sizeof(SignalSet))))
    return;
  Installed.Mask = AllSignals;
  sys(SYS_rt_sigaction, SetIdSignal, &Installed, nullptr, sizeof(SignalSet));
}

extern "C" void __backstop_thread_started() {
  if (!relay().Origin)
    return;
  shieldSetIdHandler();
  createKernelStack();
}

extern "C" void __backstop_thread_ending() {
  if (!relay().Origin)
    return;
  const stack_t Known = knownStack();
  const Record *Present = recordAbove(Known);
  if (Present && !failed(sys(SYS_sigaltstack, &Present->ProgramStack, nullptr)))
    release(Known.ss_sp, Present->Reservation);
}

/// Checks \p Wanted as the kernel does, and brings it into the form it keeps.
static long normalize(stack_t &Wanted) {
  constexpr size_t KernelMinimum = 2048;
  int Mode = Wanted.ss_flags & ~AutoDisarm;
  if (Mode == SS_DISABLE) {
    Wanted = {nullptr, Wanted.ss_flags, 0};
    return 0;
  }
  if (Mode && Mode != SS_ONSTACK)
    return -EINVAL;
  Wanted.ss_flags &= AutoDisarm;
  return Wanted.ss_size < KernelMinimum ? -ENOMEM : 0;
}

/// So that a debugger can unwind from a crash handler in a core dump.
static void dumpReturnStackOf(const stack_t &Stack) {
  if (!Stack.ss_size)
    return;
  Range Pages = slotsOf(relay().Origin, {uintptr_t(Stack.ss_sp), topOf(Stack)})
                    .outerPages();
  sys(SYS_madvise, Pages.Start, Pages.size(), MADV_DODUMP);
}

long __backstop_splitstack_sigaltstack_v1(const stack_t *New, stack_t *Old) {
  // The kernel would not see that protected code is on the program's stack.
  if (relay().Origin && New && !recordAbove(knownStack())) {
    createKernelStack();
    releaseAtThreadExit();
  }
  const stack_t *Program =
      relay().Origin ? programStackBehind(knownStack()) : nullptr;
  if (!Program)
    return sys(SYS_sigaltstack, New, Old);

  stack_t Previous = *Program;
  if (isInUse(Previous, uintptr_t(__builtin_frame_address(0))))
    Previous.ss_flags |= SS_ONSTACK;
  if (New) {
    stack_t Wanted;
    if (!peek(uintptr_t(New), Wanted))
      return -EFAULT;
    if (Previous.ss_flags & SS_ONSTACK)
      return -EPERM;
    if (long Error = normalize(Wanted))
      return Error;
    SignalSet Mask = setSignalMask(AllSignals);
    setProgramStack(Wanted);
    setSignalMask(Mask);
    dumpReturnStackOf(Wanted);
  }
  if (Old)
    *Old = Previous;
  return 0;
}

/// libc allows a jump to a lower address only from the alternate stack, and
/// asks the kernel where that is.
void __backstop_splitstack_checked_jump_v1(sigjmp_buf Target, int Value) {
  const stack_t *Program = __atomic_load_n(&AnyProgramStack, __ATOMIC_RELAXED)
                               ? programStackBehind(knownStack())
                               : nullptr;
  JumpFunction *Checked = relay().Executable.CheckedJump;
  if (!Checked ||
      (Program && holds(*Program, uintptr_t(__builtin_frame_address(0)))))
    siglongjmp(Target, Value);
  Checked(Target, Value);
}
