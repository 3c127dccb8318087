//===- PauseClaim.cpp - Who may stop the other threads --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/PauseClaim.h"
#include "core/Interrupt.h"
#include "os/Signals.h"

namespace backstop::oscar {

/// Counts the thread's claims on top of its first. Its address names the
/// thread, in a child too.
static thread_local volatile unsigned Nested;
static const volatile unsigned *Owner;

void claimPause() {
  for (const volatile unsigned *Found = nullptr; !__atomic_compare_exchange_n(
           &Owner, &Found, &Nested, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
       Found = nullptr) {
    if (Found == &Nested) {
      Nested = Nested + 1;
      return;
    }
    const SignalSet Interrupts = signalBit(InterruptSignal);
    SignalSet Old = 0;
    os::changeSignalMask(SIG_UNBLOCK, &Interrupts, &Old);
    os::sleepFor(200 * Microsecond);
    os::setSignalMask(Old);
  }
}

void releasePause() {
  if (Nested)
    Nested = Nested - 1;
  else
    __atomic_store_n(&Owner, nullptr, __ATOMIC_RELEASE);
}

} // namespace backstop::oscar
