//===- Faults.cpp - Seeing faults before the program does -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// There are three handlers, for SIG_DFL, SIG_IGN and a function of the
// program's. So the kernel holds that choice, and a vfork child that resets its
// signals does not reset its parent's.
//
// The host of a library that can be unloaded sees the third handler, and may
// call or restore it at any later time. So it is given a forwarder, which in
// the end leads straight to the host's own function.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "core/Module.h"
#include "core/NewProgram.h"
#include "core/Sealed.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/glibc/Signals.h"

using namespace backstop;

namespace {
using InfoHandler = void (*)(int, siginfo_t *, void *);

struct Claim {
  /// The program's latest action, of those that have a function.
  InfoHandler Handler;
  SignalSet Mask;
  unsigned Flags;
};

/// What the program has passed along with SIG_DFL or SIG_IGN. It is only ever
/// reported back.
struct Remainder {
  SignalSet Mask;
  unsigned Flags;
};

struct FaultState {
  Claim Claims[LastClaimable + 1];
  /// The signals that were claimed, and not merely watched.
  SignalSet Needed;
  /// This stands for onHandled() as the handler of SIGSEGV, if it is not null.
  Forwarder Entry;
  SigactionFunction *NextSigaction;
  SignalFunction *NextSignal;
  SignalRelay *Relay;
  HandlerMaskHook *MaskHook;
  /// Each has the number of its signal.
  HookTable Filters;
};
} // namespace

BACKSTOP_SEALED_AT_START_UP static Sealed<FaultState> State;
BACKSTOP_ALWAYS_WRITTEN static Lock Writer;

BACKSTOP_ALWAYS_WRITTEN static Remainder Remainders[LastClaimable + 1];

/// The signals in whose handlers' masks the program has put SIGSEGV.
static SignalSet Masking;

/// The signals for which signal() is to leave out SA_RESTART.
static SignalSet Interrupting;

static bool has(const SignalSet &Set, int Signal) {
  return Signal > 0 && Signal < NSIG &&
         __atomic_load_n(&Set, __ATOMIC_RELAXED) & signalBit(Signal);
}

static void note(SignalSet &Set, int Signal, bool IsMember) {
  if (IsMember)
    __atomic_fetch_or(&Set, signalBit(Signal), __ATOMIC_RELAXED);
  else
    __atomic_fetch_and(&Set, ~signalBit(Signal), __ATOMIC_RELAXED);
}

static int passOn(SigactionFunction *Next, int Signal, const SignalAction *New,
                  SignalAction *Old) {
  return State->Relay ? State->Relay(Next, Signal, New, Old)
                      : Next(Signal, New, Old);
}

static FaultFilter nextFilter(int Signal, unsigned &Index) {
  return reinterpret_cast<FaultFilter>(State->Filters.next(Signal, Index));
}

static bool isClaimed(int Signal) {
  unsigned Index = 0;
  return Signal > 0 && Signal <= LastClaimable && nextFilter(Signal, Index);
}

static bool filter(int Signal, siginfo_t *Info, void *Context) {
  if (!Info || !Context)
    return false;
  for (unsigned Index = 0; FaultFilter Filter = nextFilter(Signal, Index);)
    if (Filter(*Info, *static_cast<ucontext_t *>(Context)))
      return true;
  return false;
}

void backstop::takeDefaultAction(int Signal, siginfo_t *Info) {
  for (auto *Run : hook::DumpingCore)
    Run();
  os::restoreDefaultAction(Signal);
  bool Recurs = Info && Info->si_code > 0 && Info->si_code != SI_KERNEL &&
                Signal != SIGTRAP;
  if (Recurs)
    return;
  ThreadId Self = ThreadId::current();
  if (!Info || failed(os::signalThread(Self, Signal, *Info)))
    os::signalThread(Self, Signal);
}

static void onDefault(int Signal, siginfo_t *Info, void *Context) {
  if (!filter(Signal, Info, Context))
    takeDefaultAction(Signal, Info);
}

/// Only a signal that a process has sent can be ignored.
static void onIgnored(int Signal, siginfo_t *Info, void *Context) {
  if (!filter(Signal, Info, Context) && Info && Info->si_code > 0)
    takeDefaultAction(Signal, Info);
}

static void onHandled(int Signal, siginfo_t *Info, void *Context);

static InfoHandler entryOf(int Signal) {
  return Signal == SIGSEGV && State->Entry
             ? reinterpret_cast<InfoHandler>(State->Entry.address())
             : onHandled;
}

static bool isOurs(int Signal, const SignalAction &Action) {
  InfoHandler Handler = Action.sa_sigaction;
  return Handler == onDefault || Handler == onIgnored ||
         Handler == entryOf(Signal);
}

/// This is out of line, so that its frame does not use up a small alternate
/// stack while the program's handler runs.
__attribute__((noinline)) static void install(int Signal, InfoHandler Handler,
                                              unsigned Flags) {
  SignalAction Action = {};
  Action.sa_sigaction = Handler;
  libc::kernelSet(Action.sa_mask) = AllSignals;
  Action.sa_flags = (Flags & ~SA_RESETHAND) | SA_SIGINFO;
  // Through libc, whose return path is the one that unwinders know.
  passOn(libc::sigaction, Signal, &Action, nullptr);
}

static void onHandled(int Signal, siginfo_t *Info, void *Context) {
  if (filter(Signal, Info, Context))
    return;
  const Claim &Program = State->Claims[Signal];
  if (Program.Flags & SA_RESETHAND) {
    Remainders[Signal] = {Program.Mask, Program.Flags};
    install(Signal, onDefault, Program.Flags);
  }
  if (Context) {
    SignalSet Before = signalMaskOf(*static_cast<ucontext_t *>(Context));
    SignalSet Wanted = Before | Program.Mask |
                       (Program.Flags & SA_NODEFER ? 0 : signalBit(Signal));
    os::setSignalMask(State->MaskHook ? State->MaskHook(Before, Wanted)
                                      : Wanted);
  }
  // The kernel too passes all three arguments to either kind of handler.
  Program.Handler(Signal, Info, Context);
}

/// Gives the action that the program believes in, and returns whether our
/// handler stands in front of it.
static bool getAction(int Signal, SignalAction &Action) {
  Action = {};
  passOn(libc::sigaction, Signal, nullptr, &Action);
  if (!isOurs(Signal, Action))
    return false;
  Remainder Given = Remainders[Signal];
  if (Action.sa_sigaction == entryOf(Signal)) {
    const Claim &Program = State->Claims[Signal];
    Action.sa_sigaction = Program.Handler;
    Given = {Program.Mask, Program.Flags};
  } else {
    Action.sa_handler = Action.sa_sigaction == onDefault ? SIG_DFL : SIG_IGN;
  }
  // The kernel has the other flags, less those that it does not know.
  constexpr unsigned Replaced =
      SA_SIGINFO | SA_RESETHAND | os::KernelAction::HasRestorer;
  Action.sa_flags = (Action.sa_flags & ~Replaced) | (Given.Flags & Replaced);
  libc::kernelSet(Action.sa_mask) = Given.Mask & BlockableSignals;
  if (!(Given.Flags & os::KernelAction::HasRestorer))
    Action.sa_restorer = nullptr;
  return true;
}

bool backstop::isSeeminglyIgnored(int Signal) {
  SignalAction Action;
  return isClaimed(Signal) && getAction(Signal, Action) &&
         Action.sa_handler == SIG_IGN;
}

bool backstop::isNeeded(int Signal) {
  return has(State->Needed, Signal) && isClaimed(Signal);
}

static void setAction(int Signal, const SignalAction &Action) {
  if (isOurs(Signal, Action))
    return install(Signal, Action.sa_sigaction, Action.sa_flags);
  if (Action.sa_handler == SIG_DFL || Action.sa_handler == SIG_IGN) {
    Remainders[Signal] = {libc::kernelSet(Action.sa_mask),
                          unsigned(Action.sa_flags)};
    return install(Signal, Action.sa_handler == SIG_DFL ? onDefault : onIgnored,
                   Action.sa_flags);
  }
  Claim &Program = State.unseal().Claims[Signal];
  Program.Mask = libc::kernelSet(Action.sa_mask);
  Program.Flags = Action.sa_flags;
  Program.Handler = Action.sa_sigaction;
  State.seal();
  install(Signal, entryOf(Signal), Action.sa_flags);
}

/// Has the forwarder, if there is one, bypass this copy of the runtime.
static void detachEntry() {
  if (State->Entry)
    State->Entry.redirect(uintptr_t(State->Claims[SIGSEGV].Handler));
}

/// Whoever has displaced the old forwarder may pass faults on to it.
static void renewEntry() {
  detachEntry();
  State.unseal().Entry = Forwarder::create(uintptr_t(onHandled));
  State.seal();
}

static bool hasFilter(int Signal, FaultFilter Wanted) {
  for (unsigned Index = 0; FaultFilter Filter = nextFilter(Signal, Index);)
    if (Filter == Wanted)
      return true;
  return false;
}

static void addFilter(int Signal, FaultFilter Filter, SignalSet Needed) {
  changeAlone(Writer, [&] {
    if (!hasFilter(Signal, Filter)) {
      FaultState &Writable = State.unseal();
      Writable.Filters.add(Signal, reinterpret_cast<AnyFunction *>(Filter));
      Writable.Needed |= Needed;
      State.seal();
    }
    SignalAction Action;
    if (getAction(Signal, Action))
      return;
    if (Signal == SIGSEGV && !staysLoaded() &&
        uintptr_t(Action.sa_handler) > uintptr_t(SIG_IGN))
      renewEntry();
    setAction(Signal, Action);
  });
}

/// exec resets a signal that has a handler. Few programs ignore one of these,
/// so only they pay for the stand-ins. This may wait for the loader.
static void bequeathIfIgnored(int Signal) {
  if (isSeeminglyIgnored(Signal) && staysLoaded())
    standInForProgramStarts();
}

void backstop::watchSignal(int Signal, FaultFilter Filter) {
  addFilter(Signal, Filter, /*Needed=*/0);
  bequeathIfIgnored(Signal);
}

Forwarder backstop::detachFaultHandler() {
  detachEntry();
  SignalAction Unused;
  return State->Entry && getAction(SIGSEGV, Unused) ? State->Entry
                                                    : Forwarder();
}

static bool keepsFilter(int Signal, IsUnloading *Matches) {
  for (unsigned Index = 0; FaultFilter Filter = nextFilter(Signal, Index);)
    if (!Matches(uintptr_t(Filter)))
      return true;
  return false;
}

void backstop::releaseSignals(IsUnloading *Matches) {
  if (!State->Filters.hasAny(Matches))
    return;
  changeAlone(Writer, [&] {
    for (int Signal = 1; Signal <= LastClaimable; ++Signal)
      if (SignalAction Action; isClaimed(Signal) &&
                               !keepsFilter(Signal, Matches) &&
                               getAction(Signal, Action))
        passOn(libc::sigaction, Signal, &Action, nullptr);
    // A table that goes away with the filters needs no change.
    if (Matches(uintptr_t(onDefault)))
      return;
    State.unseal().Filters.remove(Matches);
    State.seal();
  });
}

void __backstop_set_signal_successors_v1(SigactionFunction *Sigaction,
                                         SignalFunction *Signal) {
  prefault(&State);
  FaultState &Writable = State.unseal();
  Writable.NextSigaction = Sigaction;
  Writable.NextSignal = Signal;
  State.seal();
}

bool backstop::executableInterposesSignals() { return State->NextSigaction; }

void backstop::setSignalRelay(SignalRelay *Relay) {
  changeAlone(Writer, [&] {
    State.unseal().Relay = Relay;
    State.seal();
  });
}

void backstop::setHandlerMaskHook(HandlerMaskHook *Hook) {
  changeAlone(Writer, [&] {
    State.unseal().MaskHook = Hook;
    State.seal();
  });
}

/// A fault while SIGSEGV is blocked ends the process unfiltered, and handlers
/// commonly block everything. So it is left out of their masks if it is needed.
static int setOtherAction(SigactionFunction *Next, int Signal,
                          const SignalAction *New, SignalAction *Old) {
  SignalAction Changed;
  const bool Masks = New && libc::kernelSet(New->sa_mask) & signalBit(SIGSEGV);
  const bool Unmasks = Masks && isNeeded(SIGSEGV);
  if (Unmasks) {
    Changed = *New;
    libc::kernelSet(Changed.sa_mask) &= ~signalBit(SIGSEGV);
  }
  if (int Error = passOn(Next, Signal, Unmasks ? &Changed : New, Old))
    return Error;
  if (Old && has(Masking, Signal))
    libc::kernelSet(Old->sa_mask) |= signalBit(SIGSEGV);
  if (New)
    note(Masking, Signal, Masks);
  return 0;
}

/// Takes SIGSEGV out of the mask of a handler that is set already.
static void unmaskHandler(int Signal) {
  SignalAction Present;
  if (!isClaimed(Signal) &&
      !setOtherAction(libc::sigaction, Signal, nullptr, &Present) &&
      libc::kernelSet(Present.sa_mask) & signalBit(SIGSEGV))
    setActionAgain(setOtherAction, Signal, Present);
}

void backstop::claimSignal(int Signal, FaultFilter Filter) {
  const bool WasWatched = isClaimed(Signal) && !isNeeded(Signal);
  addFilter(Signal, Filter, signalBit(Signal));
  if (Signal == SIGSEGV && WasWatched)
    for (int Other = 1; Other < NSIG; ++Other)
      if (has(Masking, Other))
        unmaskHandler(Other);
}

/// Stands in for libc's sigaction while the executable is not relocated, as in
/// a library's ifunc resolver.
static int setActionDirectly(int Signal, const SignalAction *New,
                             SignalAction *Old) {
  os::KernelAction Wanted = {}, Previous = {};
  if (New)
    Wanted = {{New->sa_handler},
              unsigned(New->sa_flags) | os::KernelAction::HasRestorer,
              os::returnFromSignal,
              libc::kernelSet(New->sa_mask)};
  const long Error =
      os::changeSignalAction(Signal, New ? &Wanted : nullptr, &Previous);
  if (Old && !Error) {
    *Old = {};
    Old->sa_handler = Previous.Handler;
    Old->sa_flags = Previous.Flags;
    libc::kernelSet(Old->sa_mask) = Previous.Mask;
  }
  return setErrno(Error);
}

int __backstop_sigaction_v1(SigactionFunction *Next, int Signal,
                            const SignalAction *New, SignalAction *Old) {
  if (!Next)
    Next = State->NextSigaction ? State->NextSigaction
                                : ifRelocated(&libc::sigaction);
  if (!Next)
    return setActionDirectly(Signal, New, Old);
  if (!isClaimed(Signal))
    return isClaimed(SIGSEGV) ? setOtherAction(Next, Signal, New, Old)
                              : passOn(Next, Signal, New, Old);
  // Copied, since the two may be one object, and a bad pointer must not fault
  // with signals blocked.
  SignalAction Wanted, Previous;
  if (New) {
    Wanted = *New;
    // libc adds this flag to every action.
    Wanted.sa_flags |= os::KernelAction::HasRestorer;
  }
  changeAlone(Writer, [&] {
    getAction(Signal, Previous);
    if (New)
      setAction(Signal, Wanted);
  });
  if (New && Wanted.sa_handler == SIG_IGN)
    bequeathIfIgnored(Signal);
  if (Old)
    *Old = Previous;
  return 0;
}

static sighandler_t setHandler(int Signal, sighandler_t Handler,
                               unsigned Flags) {
  if (Handler == SIG_ERR || Signal < 1 || Signal >= NSIG) {
    errno = EINVAL;
    return SIG_ERR;
  }
  SignalAction Action = {}, Old;
  Action.sa_handler = Handler;
  Action.sa_flags = Flags;
  libc::kernelSet(Action.sa_mask) = Flags & SA_NODEFER ? 0 : signalBit(Signal);
  return __backstop_sigaction_v1(nullptr, Signal, &Action, &Old)
             ? SIG_ERR
             : Old.sa_handler;
}

sighandler_t __backstop_signal_v1(SignalFunction *Next, int Signal,
                                  sighandler_t Handler) {
  if (!Next)
    Next = State->NextSignal;
  if (!Next || isClaimed(Signal) || State->Relay)
    return setHandler(Signal, Handler,
                      has(Interrupting, Signal) ? 0 : SA_RESTART);
  sighandler_t Old = Next(Signal, Handler);
  if (Old != SIG_ERR)
    note(Masking, Signal, false);
  return Old;
}

sighandler_t __backstop_sysv_signal_v1(int Signal, sighandler_t Handler) {
  return setHandler(Signal, Handler, SA_RESETHAND | SA_NODEFER);
}

int __backstop_siginterrupt_v1(int Signal, bool Interrupts) {
  SignalAction Action;
  if (int Error = __backstop_sigaction_v1(nullptr, Signal, nullptr, &Action))
    return Error;
  note(Interrupting, Signal, Interrupts);
  Action.sa_flags &= ~SA_RESTART;
  Action.sa_flags |= Interrupts ? 0 : SA_RESTART;
  return __backstop_sigaction_v1(nullptr, Signal, &Action, nullptr);
}
