//===- Timers.cpp - Set up the threads of libc's timers -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libc runs a SIGEV_THREAD timer's function on a thread of its own making, with
// every signal blocked. If the mirror is sparse, that thread would have no
// slots and could not fault to get them. So the function is called through a
// relay.
//
//===----------------------------------------------------------------------===//

#include "services/mirror/Timers.h"
#include "services/mirror/MirrorExports.h"

using namespace backstop;

using Notify = void(sigval);

/// A relay gets only the timer's value, so each function needs its own.
static constexpr size_t RelayCount = 16;
static Notify *Targets[RelayCount];

__attribute__((noinline)) static void notify(sigval Value, size_t Index) {
  __backstop_mirror_start_by_default_v2(nullptr);
  // Whatever keeps SIGSEGV deliverable has yet to see this thread's mask.
  if (sigset_t Mask; !pthread_sigmask(SIG_BLOCK, nullptr, &Mask))
    pthread_sigmask(SIG_BLOCK, &Mask, nullptr);
  Targets[Index](Value);
}

template <size_t Index> static void relay(sigval Value) {
  notify(Value, Index);
}

template <size_t Index = 0> static Notify *relayAt(size_t Wanted) {
  if constexpr (Index + 1 < RelayCount)
    if (Wanted != Index)
      return relayAt<Index + 1>(Wanted);
  return relay<Index>;
}

/// Returns \p Function itself once every relay is taken.
static Notify *relayTo(Notify *Function) {
  for (size_t I = 0; I < RelayCount; ++I) {
    Notify *Present = nullptr;
    if (__atomic_compare_exchange_n(&Targets[I], &Present, Function,
                                    /*weak=*/false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED) ||
        Present == Function)
      return relayAt(I);
  }
  return Function;
}

int backstop::createTimer(decltype(timer_create) *Next, clockid_t Clock,
                          sigevent *Event, timer_t *Timer) {
  if (!Event || Event->sigev_notify != SIGEV_THREAD)
    return Next(Clock, Event, Timer);
  sigevent Relayed = *Event;
  Relayed.sigev_notify_function = relayTo(Event->sigev_notify_function);
  return Next(Clock, &Relayed, Timer);
}
