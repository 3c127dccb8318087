//===- SignalMask.cpp - Keeping SIGSEGV deliverable -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The fact that SIGSEGV is masked has to pass to new threads and to be restored
// after handlers, as a signal mask is. So it is kept in two bits that the
// kernel looks after, and holds only while both are set. One is the key's
// write-disable bit, which means nothing for code. The other is the blocking of
// SIGSTKFLT, which Linux never raises, and which siglongjmp and setcontext
// undo.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/xom/SignalMask.h"
#include "arch/x86_64/KeyRights.h"
#include "core/Hooks.h"
#include "core/NewProgram.h"
#include "core/Sealed.h"
#include "mechanisms/xom/LostFaults.h"
#include "mechanisms/xom/ProtectionKey.h"
#include "mechanisms/xom/SingleStep.h"
#include "os/Signals.h"
#include "os/Threads.h"
#include "os/glibc/Signals.h"

using namespace backstop;
using namespace backstop::xom;

namespace {
struct Successors {
  MaskFunction *Functions[2];
};
} // namespace

BACKSTOP_SEALED_AT_START_UP static Sealed<Successors> Next;

/// Whether SIGSEGV was masked for a handler of the program's own faults.
static __thread bool IsInHandler __attribute__((tls_model("initial-exec")));
/// Whether the marker signal is blocked there although the program has not
/// asked.
static __thread bool IsMarkerAdded __attribute__((tls_model("initial-exec")));

constexpr SignalSet Segv = signalBit(SIGSEGV),
                    MarkerSignal = signalBit(SIGSTKFLT);

static uint32_t maskedBit() {
  return denyAll(codeKey()) ^ denyAccess(codeKey());
}

static SignalSet changeMask(int How, SignalSet Set) {
  SignalSet Old = 0;
  os::changeSignalMask(How, &Set, &Old);
  return Old;
}

/// Turns a blocked SIGSEGV into a masked one. Outside its handler, a program
/// that has singled it out gets what it asked for.
static void mask() {
  const SignalSet Blocked = changeMask(SIG_BLOCK, 0);
  if (!(Blocked & Segv))
    return;
  if (!(Blocked & MarkerSignal) && !IsInHandler)
    return expectLostFaults();
  IsMarkerAdded = !(Blocked & MarkerSignal);
  if (IsMarkerAdded)
    changeMask(SIG_BLOCK, MarkerSignal);
  setKeyRights(keyRights() | maskedBit());
  changeMask(SIG_UNBLOCK, Segv);
}

/// Turns a masked SIGSEGV into a blocked one, and returns whether it was
/// masked.
static bool unmask() {
  if (!(keyRights() & maskedBit()))
    return false;
  bool WasMasked = changeMask(SIG_BLOCK, 0) & MarkerSignal;
  if (WasMasked)
    changeMask(SIG_BLOCK, Segv);
  if (WasMasked && IsMarkerAdded)
    changeMask(SIG_UNBLOCK, MarkerSignal);
  setKeyRights(keyRights() & ~maskedBit());
  return WasMasked;
}

static SignalSet maskForHandler(SignalSet Before, SignalSet Wanted) {
  if (!(Wanted & Segv))
    return Wanted;
  // A jump out of the handler has to unblock the marker signal.
  if (Before & MarkerSignal) {
    expectLostFaults();
    return Wanted;
  }
  IsInHandler = true;
  IsMarkerAdded = !(Wanted & MarkerSignal);
  setKeyRights(keyRights() | maskedBit());
  return (Wanted & ~Segv) | MarkerSignal;
}

static SignalSet apparentMask(SignalSet Mask) {
  if (!(Mask & MarkerSignal) || Mask & Segv || !(keyRights() & maskedBit()))
    return Mask;
  return (IsMarkerAdded ? Mask & ~MarkerSignal : Mask) | Segv;
}

bool xom::startMasking() {
  if (!codeKey() || !Next->Functions[0])
    return false;
  setHandlerMaskHook(maskForHandler);
  addHooks({{hook::ApparentMask, apparentMask}});
  standInForProgramStarts();
  // The mask may have been inherited.
  mask();
  return true;
}

bool xom::withholdMaskedSignal(siginfo_t &Info, ucontext_t &Context) {
  if (!codeKey() || !(signalMaskOf(Context) & MarkerSignal))
    return false;
  const uint32_t *Rights = savedRights(Context);
  if (!Rights || !(*Rights & maskedBit()))
    return false;

  // POSIX leaves a fault undefined while its signal is blocked, but a handler
  // that faults must not be entered again and again.
  if (Info.si_code > 0) {
    if (IsInHandler)
      takeDefaultAction(SIGSEGV, &Info);
    return IsInHandler;
  }

  // The signal was sent. It stays pending, or goes to another thread.
  signalMaskOf(Context) |= Segv;
  ThreadId Self = ThreadId::current();
  // Only a call that names the thread itself may keep the sender's identity.
  // The second one still queues the signal for the whole process.
  if (Info.si_code == SI_TKILL)
    os::signalThread(Self, SIGSEGV, Info);
  else
    os::signalProcess(Self.Thread, SIGSEGV, Info);
  return true;
}

void __backstop_xom_set_mask_successors_v1(MaskFunction *Sigprocmask,
                                           MaskFunction *PthreadSigmask) {
  Next.unseal() = {{Sigprocmask, PthreadSigmask}};
  Next.seal();
}

int __backstop_xom_change_mask_v1(MaskCall Call, int How, const sigset_t *New,
                                  sigset_t *Old) {
  MaskFunction *Change = Next->Functions[unsigned(Call)];
  // An ifunc resolver runs before the successors are known.
  if (!Change)
    return -os::changeSignalMask(How, New ? &libc::kernelSet(*New) : nullptr,
                                 Old ? &libc::kernelSet(*Old) : nullptr);
  if (!codeKey()) {
    auto *Run = hook::ChangeSignalMask.first();
    return Run ? Run(Change, How, New, Old) : Change(How, New, Old);
  }

  const bool WasMasked = unmask();
  const bool Blocks = New && How != SIG_UNBLOCK && libc::kernelSet(*New) & Segv;
  int Result = Change(How, New, Old);
  if (Blocks && !WasMasked)
    IsInHandler = false;
  if (Blocks || WasMasked)
    mask();
  return Result;
}
