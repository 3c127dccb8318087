//===- Waits.cpp - Stand-ins for libc's waits -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/Waits.h"
#include "arch/x86_64/Context.h"
#include "arch/x86_64/KeyRights.h"
#include "core/Faults.h"
#include "core/Interrupt.h"
#include "core/Sealed.h"
#include "os/Peek.h"
#include "os/glibc/Process.h"
#include "services/heap/scan/PendingSignals.h"

#include <pthread.h>
#include <time.h>

namespace backstop::heap {

namespace {
struct Listed {
  const char *Name;
  WaitKind Kind = HasNoMask;
};
} // namespace

static constexpr Listed Waits[] = {{"poll"},
                                   {"__poll_chk"},
                                   {"epoll_wait"},
                                   {"nanosleep"},
                                   {"clock_nanosleep"},
                                   {"usleep"},
                                   {"thrd_sleep"},
                                   {"sigtimedwait"},
                                   {"semtimedop"},
                                   {"sigsuspend", MaskIsFirst},
                                   {"__xpg_sigpause", TakesSignal},
                                   {"ppoll", MaskIsFourth},
                                   {"__ppoll_chk", MaskIsFourth},
                                   {"epoll_pwait", MaskIsFifth},
                                   {"epoll_pwait2", MaskIsFifth},
                                   {"pselect", MaskIsSixth},
                                   {"recvmsg", TakesMessage},
                                   {"syscall", TakesNumber}};
constexpr size_t Count = sizeof(Waits) / sizeof(*Waits);
// StandIns.cpp adds a few.
static_assert(Count <= MaxStandIns / 2);

namespace {
struct Functions {
  bool IsWatching;
  WaitFunction *Originals[Count];
  /// This is null in a static program.
  decltype(clock_gettime) *ReadClock;
};

struct Wait {
  uint64_t Start;
  int Number;
  unsigned ControlRoom;
  /// This is the stand-in's frame, or zero. It stays if the wait is left by a
  /// jump.
  uintptr_t Frame;
};
} // namespace

BACKSTOP_SEALED_ON_DEMAND static Sealed<Functions> Libc;
static thread_local Wait Current;

static uint64_t now() {
  if (!Libc->ReadClock)
    return os::readClock();
  timespec Time = {};
  Libc->ReadClock(CLOCK_MONOTONIC, &Time);
  return Time.tv_sec * Second + Time.tv_nsec;
}

/// Blocks interrupts until a call puts the signals at \p Mask in force. Returns
/// those that are to be unblocked afterwards.
static SignalSet blockOutside(uintptr_t Mask, bool IsCancellable) {
  SignalSet Wanted = 0, Old = 0;
  if (!Mask || libc::isSingleThreaded() || !peek(Mask, Wanted))
    return 0;
  // The clean-up of a cancelled thread must not run under the new mask.
  if (IsCancellable)
    pthread_testcancel();
  // What the call blocks must also stay blocked while it is being resumed.
  constexpr SignalSet Needed = signalBit(SIGSEGV) | signalBit(SIGSYS) |
                               signalBit(SIGTRAP) |
                               signalBit(libc::CancelSignal);
  Wanted = (Wanted & ~Needed) | signalBit(InterruptSignal);
  return failed(os::changeSignalMask(SIG_BLOCK, &Wanted, &Old)) ? 0
                                                                : Wanted & ~Old;
}

static uintptr_t findMask(WaitKind Kind, const long (&Args)[7]) {
  if (Kind == TakesNumber)
    return os::findWaitMask(
        Args[0], {Args[1], Args[2], Args[3], Args[4], Args[5], Args[6]});
  return Kind < HasNoMask ? Args[Kind] : 0;
}

__attribute__((noinline)) static long pauseFor(WaitFunction *Suspend,
                                               int Signal) {
  sigset_t Mask;
  if (sigprocmask(SIG_BLOCK, nullptr, &Mask) || sigdelset(&Mask, Signal))
    return -1;
  long Args[7] = {long(&Mask)};
  return callWait(Suspend, MaskIsFirst, Args);
}

long callWait(WaitFunction *Original, WaitKind Kind, long (&Args)[7]) {
  if (Kind == TakesSignal)
    return pauseFor(Original, Args[0]);
  auto Call = [&] {
    return Original(Args[0], Args[1], Args[2], Args[3], Args[4], Args[5],
                    Args[6]);
  };
  if (!Libc->IsWatching)
    return Call();
  const int ControlRoom =
      Kind == TakesMessage && !libc::isSingleThreaded()
          ? os::prepareReceive(
                reinterpret_cast<decltype(recvmsg) *>(uintptr_t(Original)),
                Args[0], Args[1], Args[2])
          : 0;
  if (ControlRoom < 0)
    return -1;
  const SignalSet Added =
      blockOutside(findMask(Kind, Args), Kind != TakesNumber);
  Current = {now(), Kind == TakesNumber ? int(Args[0]) : -1,
             unsigned(ControlRoom), uintptr_t(__builtin_frame_address(0))};
  const long Result = Call();
  Current.Frame = 0;
  if (Added)
    os::changeSignalMask(SIG_UNBLOCK, &Added, nullptr);
  return Result;
}

template <size_t Index> static WaitFunction *original() {
  return Libc->Originals[Index];
}

template <size_t Index = 0> static void list(StandIn *StandIns) {
  StandIns[Index] = {Waits[Index].Name,
                     uintptr_t(standIn<Waits[Index].Kind, original<Index>>)};
  if constexpr (Index + 1 < Count)
    list<Index + 1>(StandIns);
}

size_t watchWaits(const Exports &Library, StandIn *StandIns) {
  Functions &Found = Libc.unseal();
  Found.IsWatching = true;
  if (!Library) {
    Libc.seal();
    return 0;
  }
  Found.ReadClock = reinterpret_cast<decltype(clock_gettime) *>(
      Library.addressOf("clock_gettime"));
  for (size_t I = 0; I < Count; ++I)
    Found.Originals[I] = reinterpret_cast<WaitFunction *>(Library.addressOf(
        Waits[I].Kind == TakesSignal ? "sigsuspend" : Waits[I].Name));
  Libc.seal();
  list(StandIns);
  return Count;
}

static os::NotedCall currentWait(ucontext_t &Context) {
  // The stand-in and libc take less than this much stack on their way to the
  // system call.
  constexpr size_t Reach = 320;
  os::NotedCall Noted;
  if (Current.Frame -
          arch::getRegister(Context.uc_mcontext, arch::Register::Sp) <
      Reach)
    Noted = {Current.Number, now() - Current.Start, Current.ControlRoom};
  Noted.IsUnderOwnMask = signalMaskOf(Context) & signalBit(InterruptSignal);
  return Noted;
}

void hideInterrupt(ucontext_t &Context, os::SleepingCall Seen, uint64_t Start) {
  // A signal that arrives after the look at the pending ones does not interrupt
  // the call, as if it had come just before that. So the look comes last.
  const AllKeysOpen Access(askOnce<machineHasKeys>());
  mcontext_t Resumed = Context.uc_mcontext;
  os::resumeCall(Resumed, Seen, currentWait(Context), os::readClock() - Start);
  const PendingAction Due =
      claimPendingSignals(ThreadId::current(), signalMaskOf(Context));
  if (Due == PendingAction::None)
    Context.uc_mcontext = Resumed;
  else if (Due == PendingAction::Interrupting)
    os::failRestartedCall(Context.uc_mcontext);
}

} // namespace backstop::heap
