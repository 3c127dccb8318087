//===- Waits.cpp - When a thread began to wait ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/Waits.h"
#include "arch/x86_64/Context.h"
#include "core/Rebind.h"
#include "core/Sealed.h"
#include "os/Threads.h"

#include <time.h>

namespace backstop::heap {

static constexpr const char *Names[] = {
    "poll",         "__poll_chk",   "epoll_wait",      "epoll_pwait",
    "epoll_pwait2", "nanosleep",    "clock_nanosleep", "usleep",
    "thrd_sleep",   "sigtimedwait", "semtimedop",      "syscall"};
constexpr size_t Count = sizeof(Names) / sizeof(*Names);

namespace {
/// Each of the functions takes up to seven integers or pointers.
using WaitFunction = long(long, long, long, long, long, long, long);

struct Functions {
  WaitFunction *Originals[Count];
  decltype(clock_gettime) *ReadClock;
};

struct Wait {
  uint64_t Start;
  int Number;
  /// This is the stand-in's frame, or zero. It stays if the wait is left by a
  /// jump.
  uintptr_t Frame;
};
} // namespace

BACKSTOP_SEALED_ON_DEMAND static Sealed<Functions> Libc;
static thread_local Wait Current;

static uint64_t now() {
  timespec Time = {};
  Libc->ReadClock(CLOCK_MONOTONIC, &Time);
  return Time.tv_sec * Second + Time.tv_nsec;
}

template <size_t Index>
static long wait(long A, long B, long C, long D, long E, long F, long G) {
  constexpr bool TakesNumber = Index == Count - 1;
  if (TakesNumber && !os::isResumable(A)) [[clang::musttail]]
    return Libc->Originals[Index](A, B, C, D, E, F, G);
  Current = {now(), TakesNumber ? int(A) : -1,
             uintptr_t(__builtin_frame_address(0))};
  const long Result = Libc->Originals[Index](A, B, C, D, E, F, G);
  Current.Frame = 0;
  return Result;
}

template <size_t Index = 0> static void list(StandIn (&StandIns)[Count]) {
  StandIns[Index] = {Names[Index], uintptr_t(wait<Index>)};
  if constexpr (Index + 1 < Count)
    list<Index + 1>(StandIns);
}

void timeWaits() {
  const Exports Library = Exports::ofLibc();
  if (!Library)
    return;
  Functions &Found = Libc.unseal();
  Found.ReadClock = reinterpret_cast<decltype(clock_gettime) *>(
      Library.addressOf("clock_gettime"));
  for (size_t I = 0; I < Count; ++I)
    Found.Originals[I] =
        reinterpret_cast<WaitFunction *>(Library.addressOf(Names[I]));
  Libc.seal();
  StandIn StandIns[Count];
  list(StandIns);
  // If this fails, an interrupted timeout merely starts again.
  rebind(Library, StandIns, Count);
}

os::NotedCall currentWait(const mcontext_t &Machine) {
  // libc takes less than this much stack on its way to the system call.
  constexpr size_t Reach = 256;
  if (Current.Frame - arch::getRegister(Machine, arch::Register::Sp) >= Reach)
    return {};
  return {Current.Number, now() - Current.Start};
}

} // namespace backstop::heap
