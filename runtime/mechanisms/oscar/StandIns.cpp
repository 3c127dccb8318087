//===- StandIns.cpp - Oscar's stand-ins for functions of libc -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/StandIns.h"
#include "arch/x86_64/Syscall.h"
#include "core/Placement.h"
#include "core/Sealed.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/DirectFork.h"
#include "mechanisms/oscar/Successor.h"
#include "os/CallNumbers.h"
#include "os/glibc/Process.h"
#include "services/heap/Entry.h"

#include <sched.h>
#include <stdarg.h>
#include <sys/shm.h>
#include <unistd.h>

using namespace backstop;
using namespace backstop::oscar;

namespace {
struct Successors {
  Successor Fork, Clone, SystemCall, Map, Remap, Attach;
};

struct ChildStart {
  int (*Body)(void *);
  void *Argument;
  DirectFork Fork;
};
} // namespace

BACKSTOP_SEALED_AT_START_UP static Sealed<Successors> Hidden;

/// \p Call returns zero in the child. \p Flags may change before it is made.
template <typename Function>
static long forkBy(uint64_t &Flags, uintptr_t ThreadPointer, Function Call) {
  DirectFork Fork;
  if (!Fork.prepare(Flags, ThreadPointer))
    return Call();
  const long Child = Call();
  Child ? Fork.finishInParent(Child > 0) : Fork.finishInChild();
  return Child;
}

pid_t oscar::forkWithHeap(pid_t (*Next)()) {
  if (!Next)
    Next = (Hidden->Fork.Symbol ? Hidden->Fork : Successor::of("_Fork"))
               .get<pid_t()>();
  uint64_t NoFlags = 0;
  return forkBy(NoFlags, /*ThreadPointer=*/0, Next);
}

static int startChild(void *Argument) {
  const ChildStart Wanted = *static_cast<ChildStart *>(Argument);
  Wanted.Fork.finishInChild();
  return Wanted.Body(Wanted.Argument);
}

static long forward(long Number, long A, long B, long C, long D, long E,
                    long F) {
  // A child may return from this on another stack.
  if (auto *Next = Hidden->SystemCall.get<decltype(forward)>())
      [[clang::musttail]]
    return Next(Number, A, B, C, D, E, F);
  return setErrno(os::callAsAsked(Number, A, B, C, D, E, F));
}

/// Only tail calls lead here, so that a child with a new stack gets the
/// program's own registers.
static long makeForkCall(long Number, long A, long B, long C, long D, long E,
                         long F) {
  os::ForkCall Call(Number, A, B, E);
  const long Child = forkBy(Call.flags(), Call.threadPointer(), [&] {
    return forward(Number, Call.firstArgument(), Call.secondArgument(), C, D, E,
                   F);
  });
  if (!Child && Call.stack()) [[clang::musttail]]
    return arch::returnOnStack(Call.stack(), 0, 0, 0, 0, 0, 0);
  return Child;
}

void oscar::startStandIns() {
  Hidden.initialize() = {Successor::of("_Fork"),
                         Successor::of("clone"),
                         Successor::of(BACKSTOP_CALL_BY_NUMBER),
                         Successor::of("mmap"),
                         Successor::of("mremap"),
                         Successor::of("shmat")};
  Hidden.seal();
  // The mirror's stand-ins displace most of these, and then call the hooks.
  addHooks({{hook::IsWithheld, overlapsHandedOut},
            {hook::MakeForkCall, makeForkCall}});
}

// libc declares it with an ellipsis, which comes to the same on this processor.
BACKSTOP_EXPORT_WEAK long callByNumber(long Number, long A, long B, long C,
                                       long D, long E,
                                       long F) asm(BACKSTOP_CALL_BY_NUMBER);

long callByNumber(long Number, long A, long B, long C, long D, long E, long F) {
  if (os::isForkCall(Number, A, B)) [[clang::musttail]]
    return makeForkCall(Number, A, B, C, D, E, F);
  if (isPlacingCall(Number))
    return placeByNumber(forward, Number, A, B, C, D, E, F);
  [[clang::musttail]] return forward(Number, A, B, C, D, E, F);
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT_WEAK int clone(int (*Body)(void *), void *Stack, int Flags,
                               void *Argument, ...) noexcept {
  va_list Rest;
  va_start(Rest, Argument);
  void *ParentId = va_arg(Rest, void *);
  void *Storage = va_arg(Rest, void *);
  void *ChildId = va_arg(Rest, void *);
  va_end(Rest);
  auto *Next =
      Hidden->Clone.get<int(int (*)(void *), void *, int, void *, ...)>();
  if (!Next)
    Next = libc::Clone;
  ChildStart Wanted = {Body, Argument, {}};
  uint64_t NewFlags = unsigned(Flags);
  if (!Body || !os::copiesProcess(Flags) ||
      !Wanted.Fork.prepare(NewFlags, uintptr_t(Storage)))
    return Next(Body, Stack, Flags, Argument, ParentId, Storage, ChildId);
  const int Child = Next(startChild, Stack, int(NewFlags), &Wanted, ParentId,
                         Storage, ChildId);
  Wanted.Fork.finishInParent(Child > 0);
  return Child;
}

BACKSTOP_EXPORT_WEAK void *mmap(void *Address, size_t Size, int Protection,
                                int Flags, int Fd, off_t Offset) noexcept {
  auto Start = uintptr_t(Address);
  if (const long Error = checkPlacement(Start, Size, Flags))
    return reinterpret_cast<void *>(setErrno(Error));
  if (auto *Next = Hidden->Map.get<decltype(mmap)>())
    return Next(reinterpret_cast<void *>(Start), Size, Protection, Flags, Fd,
                Offset);
  return reinterpret_cast<void *>(
      setErrno(os::mapAsAsked(Start, Size, Protection, Flags, Fd, Offset)));
}

BACKSTOP_EXPORT_WEAK void *mremap(void *Address, size_t Size, size_t NewSize,
                                  int Flags, ...) noexcept {
  va_list Rest;
  va_start(Rest, Flags);
  uintptr_t To = findRemapTarget(Flags, Rest);
  va_end(Rest);
  const RemapPlacement Placement(uintptr_t(Address), Size, NewSize, Flags, To);
  if (auto *Next =
          Hidden->Remap.get<void *(void *, size_t, size_t, int, ...)>())
    return Next(Address, Size, NewSize, Flags, To);
  return reinterpret_cast<void *>(
      setErrno(os::remapAsAsked(uintptr_t(Address), Size, NewSize, Flags, To)));
}

BACKSTOP_EXPORT_WEAK void *shmat(int Id, const void *Address,
                                 int Flags) noexcept {
  if (const long Error = checkAttachment(Id, uintptr_t(Address), Flags))
    return reinterpret_cast<void *>(setErrno(Error));
  if (auto *Next = Hidden->Attach.get<decltype(shmat)>())
    return Next(Id, Address, Flags);
  return reinterpret_cast<void *>(
      setErrno(os::attachShared(Id, uintptr_t(Address), Flags)));
}

BACKSTOP_EXPORT_WEAK __attribute__((alias("mmap"))) decltype(mmap64) mmap64;
// NOLINTEND(readability-identifier-naming)
