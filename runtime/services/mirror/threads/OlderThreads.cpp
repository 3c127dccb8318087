//===- OlderThreads.cpp - Give every thread the base ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread that is older than the mirror gets the base when it first enters
// protected code. But a fibre can take protected frames to a thread that never
// has. So before a fibre gets any, each of those threads is interrupted to set
// its base. It does that before it runs anything else, so nothing waits for it.
// If the threads cannot be listed, each gets the base when it faults for want
// of it.
//
//===----------------------------------------------------------------------===//

#include "core/Exports.h"
#include "core/Interrupt.h"
#include "services/mirror/Mirror.h"
#include "services/mirror/MirrorExports.h"
#include "services/mirror/Segment.h"
#include "services/mirror/slots/Header.h"
#include "services/mirror/threads/ThreadList.h"

using namespace backstop;

static void takeBase(ucontext_t &) {
  // A thread may have a use of its own for the base, and never enter.
  if (classifyBase() == BaseState::Unset)
    provideBase();
  forgetOrigin(ThreadDepth);
}

/// Returns a number that changes when the set of threads does.
static uint64_t fingerprintThreads() {
  uint64_t Sum = 0;
  os::forEachThread([&](uint64_t Id) { Sum += Id * Id; });
  return Sum;
}

__attribute__((noinline)) static void reachOlderThreads() {
  // Frames on a signal stack stay with their thread.
  if (stack_t Known;
      !os::changeSignalStack(nullptr, &Known) && Known.ss_flags & SS_ONSTACK)
    return;
  MirrorHeader &Header = headerOf(processOrigin());
  if (failed(os::forEachThread([](uint32_t) {}))) {
    catchFaults();
    __atomic_store_n(&Header.HasReachedOlderThreads, true, __ATOMIC_RELEASE);
    return;
  }
  changeAlone(Header.Writer, [&] {
    if (Header.HasReachedOlderThreads)
      return;
    handleInterrupt(Interrupt::TakeBase, takeBase);
    const ThreadId Self = ThreadId::current();
    // A thread can be starting another, which inherits what it had before.
    constexpr int MostRounds = 4;
    for (int Round = 0; Round < MostRounds; ++Round) {
      const uint64_t Before = fingerprintThreads();
      os::forEachThread([&](uint32_t Id) {
        if (Id != Self.Thread)
          interruptQuietly({Self.Process, Id}, Interrupt::TakeBase);
      });
      os::sleepOnClock(Millisecond);
      if (fingerprintThreads() == Before)
        break;
    }
    __atomic_store_n(&Header.HasReachedOlderThreads, true, __ATOMIC_RELEASE);
  });
}

void __backstop_mirror_reach_older_threads_v1() {
  reachOlderThreads();
  forgetOrigin(MappingDepth);
}

__attribute__((noinline)) static bool hasUnreachedThreads() {
  const MirrorHeader &Header = headerOf(processOrigin());
  return Header.HasOlderThreads && !Header.HasReachedOlderThreads;
}

void __backstop_mirror_expect_fibres_v1() {
  bool Switches = false;
  if (hasUnreachedThreads())
    Exports::firstWhere([](const Exports &) {
      return true;
    }).forEachReference([&](const char *Name, uintptr_t) {
      Switches |= stringsEqual(Name, "makecontext") ||
                  stringsEqual(Name, "make_fcontext");
    });
  if (Switches)
    reachOlderThreads();
  forgetOrigin(MappingDepth);
}
