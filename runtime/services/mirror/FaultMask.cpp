//===- FaultMask.cpp - Keep SIGSEGV unblocked -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel blocks SIGSTKFLT, which it never raises, in place of SIGSEGV. That
// marker is saved and restored along with the rest of the mask, and each thread
// remembers which of the two signals it stands for.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/FaultMask.h"
#include "core/Faults.h"
#include "core/Interrupt.h"
#include "core/KnownThreads.h"
#include "os/glibc/Process.h"
#include "services/mirror/Process.h"
#include "services/mirror/ThreadWords.h"
#include "services/mirror/threads/ThreadList.h"

using namespace backstop;

static constexpr SignalSet Segv = signalBit(SIGSEGV),
                           Marker = signalBit(SIGSTKFLT), Both = Segv | Marker;

static SignalSet &behindMarker() {
  return threadWordsAt(threadWordsOffset()).BehindMarker;
}

static SignalSet currentMask() {
  SignalSet Blocked = 0;
  os::changeSignalMask(SIG_BLOCK, nullptr, &Blocked);
  return Blocked;
}

/// Returns what the marker in \p Mask stands for, if the thread does not know:
/// the mask has been inherited, is older than the runtime's handler, or is that
/// of a handler. Programs block SIGSTKFLT and SIGPWR only as part of a full
/// set, and take SIGBUS out of that if they take SIGSEGV out.
static SignalSet inferMarker(SignalSet Mask) {
  if (Mask & Segv)
    return Both;
  if (!(Mask & signalBit(SIGPWR)))
    return Segv;
  return Mask & signalBit(SIGBUS) ? Both : Marker;
}

/// Returns the mask that the program believes in while the kernel has \p Mask.
static SignalSet apparentMask(SignalSet Mask,
                              SignalSet Behind = behindMarker()) {
  return Mask & Marker
             ? (Mask & ~Marker) | (Behind ? Behind : inferMarker(Mask))
             : Mask;
}

/// Returns the mask that the kernel needs for \p Apparent.
static SignalSet disguise(SignalSet Apparent) {
  if (!(Apparent & Both))
    return Apparent;
  behindMarker() = Apparent & Both;
  return (Apparent & ~Segv) | Marker;
}

/// Disguises the calling thread's mask if it has all of \p Signals.
static void unblockIfBlocked(SignalSet Signals) {
  if (!__atomic_load_n(&Process->CatchesFaults, __ATOMIC_SEQ_CST))
    return;
  if (const SignalSet Mask = currentMask(); (Mask & Signals) == Signals)
    os::setSignalMask(disguise(Mask));
}

// Calls that do not come here would leave an added marker behind.
void backstop::unblockFaults() {
  unblockIfBlocked(Process->SeesMasks ? Segv : Both);
}

void backstop::noteGenuineMask() {
  if (const SignalSet Mask = currentMask(); Mask & Marker)
    behindMarker() = Mask & Both;
}

void __backstop_mirror_disguise_mask_v1(sigset_t &Mask) {
  if (SignalSet &Set = libc::kernelSet(Mask);
      Process->CatchesFaults && Set & Segv)
    Set = disguise(Set);
}

SignalSet backstop::revealFaultMask(SignalSet Mask) {
  return Process->CatchesFaults && !(Mask & Segv) ? apparentMask(Mask) : Mask;
}

TemporaryMask::TemporaryMask(const sigset_t *Wanted) : Chosen(Wanted) {
  if (!Process->CatchesFaults || !Wanted || !(libc::kernelSet(*Wanted) & Segv))
    return;
  Saved = behindMarker();
  Disguised = *Wanted;
  libc::kernelSet(Disguised) = disguise(libc::kernelSet(*Wanted));
  Chosen = &Disguised;
}

TemporaryMask::~TemporaryMask() {
  if (Chosen == &Disguised)
    behindMarker() = Saved;
}

SignalSet backstop::saveFaultMask() { return behindMarker(); }

void backstop::inheritFaultMask(SignalSet Saved) {
  behindMarker() = Saved;
  unblockIfBlocked(Segv);
}

int __backstop_mirror_change_mask_v1(MaskFunction *Next, int How,
                                     const sigset_t *New, sigset_t *Old) {
  if (!Process->CatchesFaults) {
    const int Result = Next(How, New, Old);
    // Another thread may have begun to catch faults meanwhile.
    unblockIfBlocked(Segv);
    return Result;
  }
  const SignalSet Behind = behindMarker();
  sigset_t Changed;
  if (New && libc::kernelSet(*New) & Both) {
    Changed = *New;
    New = &Changed;
    SignalSet &Set = libc::kernelSet(Changed);
    if (How == SIG_BLOCK && (Set & Both) != Both)
      Set |= apparentMask(currentMask()) & Both;
    if (How != SIG_UNBLOCK)
      Set = disguise(Set);
    else
      Set =
          (Set | Marker) & ~disguise(apparentMask(currentMask()) & Both & ~Set);
  }
  const int Result = Next(How, New, Old);
  if (!Result && Old)
    libc::kernelSet(*Old) = apparentMask(libc::kernelSet(*Old), Behind);
  return Result;
}

bool backstop::withholdSentFault(siginfo_t &Info, ucontext_t &Context) {
  SignalSet &Mask = signalMaskOf(Context);
  // A signal that really is blocked has been let in by a call like sigsuspend.
  if (Mask & Segv || !(apparentMask(Mask) & Segv))
    return false;
  Mask |= Segv;
  // Only a call that names the thread itself may keep the sender's identity.
  const ThreadId Self = ThreadId::current();
  if (Info.si_code == SI_TKILL)
    os::signalThread(Self, SIGSEGV, Info);
  else
    os::signalProcess(Self.Thread, SIGSEGV, Info);
  return true;
}

static void unblockInContext(ucontext_t &Context) {
  // The kernel restores the mask from there.
  SignalSet &Mask = signalMaskOf(Context);
  if (Mask & Segv)
    Mask = disguise(Mask);
}

static void unblockInOtherThreads() {
  const ThreadId Self = ThreadId::current();
  forEachKnownThread([&](uint32_t Id) {
    if (Id == Self.Thread || !mayBlockFaults(Id))
      return;
    handleInterrupt(Interrupt::UnblockFaults, unblockInContext);
    interruptQuietly({Self.Process, Id}, Interrupt::UnblockFaults);
  });
}

/// The stand-in for sigaction now leaves SIGSEGV out of a handler's mask.
static void unblockInHandler(int Signal) {
  SignalAction Expected, Found;
  if (__backstop_sigaction_v1(libc::sigaction, Signal, nullptr, &Expected) ||
      uintptr_t(Expected.sa_handler) <= uintptr_t(SIG_IGN) ||
      !(libc::kernelSet(Expected.sa_mask) & Segv))
    return;
  // Another thread may change the action at the same time, and its choice wins.
  for (SignalAction Wanted = Expected;
       !__backstop_sigaction_v1(libc::sigaction, Signal, &Wanted, &Found) &&
       Found.sa_handler != Expected.sa_handler;
       Wanted = Found)
    Expected = Wanted;
}

void backstop::unblockFaultsInHandlers() {
  const int Error = errno;
  for (int Signal = 1; Signal < NSIG; ++Signal)
    if (Signal != SIGSEGV)
      unblockInHandler(Signal);
  errno = Error;
}

void backstop::unblockFaultsEverywhere() {
  unblockIfBlocked(Segv);
  unblockFaultsInHandlers();
  if (!libc::isSingleThreaded())
    unblockInOtherThreads();
}
