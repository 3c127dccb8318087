//===- Actions.cpp - The program's signal actions -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives the kernel the stub in place of each handler, and shows the program
// what it asked for. SIG_DFL and SIG_IGN go to the kernel as they are.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "mechanisms/splitstack/signals/Relay.h"
#include "os/Signals.h"
#include "os/glibc/Signals.h"

using namespace backstop;
using namespace backstop::splitstack;

/// The stub needs these whatever the program wants.
static constexpr unsigned StubFlags = SA_ONSTACK | SA_SIGINFO;

static constexpr unsigned NoEntry = RELAY_ENTRIES;

static unsigned entryOf(const SignalAction &Installed) {
  uintptr_t Offset =
      uintptr_t(Installed.sa_handler) - uintptr_t(__backstop_relay_enter);
  return min<uintptr_t>(Offset / RELAY_ENTRY_SIZE, NoEntry);
}

static bool hasHandler(const SignalAction &Wanted) {
  return Wanted.sa_handler != SIG_DFL && Wanted.sa_handler != SIG_IGN;
}

/// Returns an entry of the stub that takes \p Wanted for \p Signal.
static unsigned obtainEntry(int Signal, const Action &Wanted) {
  for (unsigned Entry = 0; Entry < RELAY_ENTRIES; ++Entry) {
    const Action &Known = relay().BySignal[Signal].Actions[Entry];
    if (Known.Handler == Wanted.Handler && Known.Mask == Wanted.Mask &&
        Known.Flags == Wanted.Flags)
      return Entry;
  }
  unsigned Entry;
  changeState([&](RelayState &State) {
    SignalAction Installed = {};
    libc::sigaction(Signal, nullptr, &Installed);
    Choices &Recent = State.BySignal[Signal];
    do
      Entry = ++Recent.Newest % RELAY_ENTRIES;
    while (Entry == entryOf(Installed));
    Recent.Actions[Entry] = Wanted;
  });
  return Entry;
}

/// A signal never interrupts its own stub, which bounds the frames that the
/// kernel can pile up. libc's handlers must not run on top of those.
static SignalSet maskForKernel(int Signal, SignalSet Wanted) {
  return Wanted | signalBit(Signal) | libc::OwnSignals;
}

static void toKernel(int Signal, SignalAction &Wanted) {
  // A program can have learnt of the stub from the kernel.
  if (entryOf(Wanted) == NoEntry) {
    unsigned Entry =
        obtainEntry(Signal, {Wanted.sa_sigaction,
                             libc::kernelSet(Wanted.sa_mask) & BlockableSignals,
                             Wanted.sa_flags & (StubFlags | SA_NODEFER)});
    Wanted.sa_sigaction = reinterpret_cast<InfoHandler>(
        uintptr_t(__backstop_relay_enter) + Entry * RELAY_ENTRY_SIZE);
  }
  libc::kernelSet(Wanted.sa_mask) =
      maskForKernel(Signal, libc::kernelSet(Wanted.sa_mask));
  Wanted.sa_flags |= StubFlags;
}

static void fromKernel(int Signal, SignalAction &Installed) {
  const Choices &Recent = relay().BySignal[Signal];
  auto Restore = [&](const Action &Wanted) {
    libc::kernelSet(Installed.sa_mask) = Wanted.Mask;
    Installed.sa_flags = (Installed.sa_flags & ~StubFlags) | Wanted.Flags;
  };
  if (unsigned Entry = entryOf(Installed); Entry != NoEntry) {
    Installed.sa_sigaction = Recent.Actions[Entry].Handler;
    return Restore(Recent.Actions[Entry]);
  }
  // SA_RESETHAND replaces the stub, and leaves the rest.
  if (Installed.sa_handler != SIG_DFL || !(Installed.sa_flags & SA_RESETHAND))
    return;
  for (unsigned Age = 0; Age < RELAY_ENTRIES; ++Age) {
    const Action &Past = Recent.Actions[(Recent.Newest - Age) % RELAY_ENTRIES];
    if (Past.Handler &&
        maskForKernel(Signal, Past.Mask) == libc::kernelSet(Installed.sa_mask))
      return Restore(Past);
  }
}

static int relaySigaction(SigactionFunction *Next, int Signal,
                          const SignalAction *New, SignalAction *Old) {
  if (Signal < 1 || Signal >= NSIG)
    return Next(Signal, New, Old);
  SignalAction Relayed;
  if (New && hasHandler(*New)) {
    Relayed = *New;
    toKernel(Signal, Relayed);
    New = &Relayed;
  }
  if (int Error = Next(Signal, New, Old))
    return Error;
  if (Old)
    fromKernel(Signal, *Old);
  return 0;
}

static void takeOver(int Signal) {
  SignalAction Present;
  if (!relaySigaction(libc::sigaction, Signal, nullptr, &Present) &&
      hasHandler(Present))
    setActionAgain(relaySigaction, Signal, Present);
}

void splitstack::relayHandlers() {
  for (int Signal = 1; Signal < NSIG; ++Signal)
    takeOver(Signal);
}

void splitstack::relayLaterHandlers() { setSignalRelay(relaySigaction); }

/// For a handler that was installed behind our back, and calls the one that it
/// has displaced.
extern "C" void __backstop_relay_call(int Signal, siginfo_t *Info,
                                      void *Context, unsigned Entry) {
  relay().BySignal[Signal].Actions[Entry].Handler(Signal, Info, Context);
}
