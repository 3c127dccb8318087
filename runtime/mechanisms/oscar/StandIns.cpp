//===- StandIns.cpp - Oscar's stand-ins for functions of libc -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/StandIns.h"
#include "core/Placement.h"
#include "mechanisms/oscar/Arena.h"
#include "mechanisms/oscar/Fork.h"
#include "mechanisms/oscar/ForkHandlers.h"
#include "mechanisms/oscar/ForkState.h"
#include "mechanisms/oscar/Successor.h"
#include "os/CallNumbers.h"
#include "os/VforkWait.h"
#include "os/glibc/Process.h"
#include "services/heap/Entry.h"
#include "services/heap/Fork.h"

#include <sched.h>
#include <stdarg.h>
#include <unistd.h>

using namespace backstop;
using namespace backstop::oscar;

namespace {
struct Successors {
  Successor Fork, Clone, SystemCall, Map;
};

struct ChildStart {
  int (*Body)(void *);
  void *Argument;
  os::VforkWait Wait;
};
} // namespace

BACKSTOP_SEALED_AT_START_UP static Sealed<Successors> Hidden;

/// Returns false if there is no heap to pass on, or if the call comes from a
/// static libc's fork, which has run the handlers. \p Flags are clone's.
static bool prepare(uint64_t &Flags, os::VforkWait &Wait) {
  if (isForking() || !ownsHeap())
    return false;
  watchForks();
  // The other threads must not stay stopped while this one waits for the child.
  if (!libc::isSingleThreaded() && Parameters->CanAlias)
    Wait.takeOver(Flags);
  setChildSharesDescriptors(os::sharesDescriptors(Flags));
  heap::prepareFork();
  return true;
}

static void finishInChild(const os::VforkWait &Wait) {
  Wait.startInChild();
  heap::resumeChild();
  setChildSharesDescriptors(false);
}

static void finishInParent(const os::VforkWait &Wait, long Child) {
  heap::resumeParent();
  setChildSharesDescriptors(false);
  Wait.finishInParent(/*HasChild=*/Child > 0);
}

/// \p Call returns zero in the child. \p Flags may change before it is made.
template <typename Function>
static long forkBy(uint64_t &Flags, Function Call) {
  os::VforkWait Wait;
  if (!prepare(Flags, Wait))
    return Call();
  const long Child = Call();
  Child ? finishInParent(Wait, Child) : finishInChild(Wait);
  return Child;
}

pid_t oscar::forkWithHeap(pid_t (*Next)()) {
  if (!Next)
    Next = (Hidden->Fork.Symbol ? Hidden->Fork : Successor::of("_Fork"))
               .get<pid_t()>();
  uint64_t NoFlags = 0;
  return forkBy(NoFlags, Next);
}

static int startChild(void *Argument) {
  const ChildStart Wanted = *static_cast<ChildStart *>(Argument);
  finishInChild(Wanted.Wait);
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

static long makeForkCall(long Number, long A, long B, long C, long D, long E) {
  os::ForkCall Call(Number, A, B);
  return forkBy(Call.flags(), [&] {
    return forward(Number, Call.firstArgument(), B, C, D, E, 0);
  });
}

void oscar::startStandIns() {
  Hidden.initialize() = {Successor::of("_Fork"), Successor::of("clone"),
                         Successor::of(BACKSTOP_CALL_BY_NUMBER),
                         Successor::of("mmap")};
  Hidden.seal();
  // The mirror's stand-ins displace two of these, and then call the hooks.
  addHooks({{hook::IsWithheld, overlapsHandedOut},
            {hook::MakeForkCall, makeForkCall}});
}

// libc declares it with an ellipsis, which comes to the same on this processor.
BACKSTOP_EXPORT_WEAK long callByNumber(long Number, long A, long B, long C,
                                       long D, long E,
                                       long F) asm(BACKSTOP_CALL_BY_NUMBER);

long callByNumber(long Number, long A, long B, long C, long D, long E, long F) {
  if (os::isForkCall(Number, A, B))
    return makeForkCall(Number, A, B, C, D, E);
  if (os::Call(Number) == os::Call::Mmap)
    if (const long Error = checkPlacement(A, B, D))
      return setErrno(Error);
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
  if (!Body || !os::copiesProcess(Flags) || !prepare(NewFlags, Wanted.Wait))
    return Next(Body, Stack, Flags, Argument, ParentId, Storage, ChildId);
  const int Child = Next(startChild, Stack, int(NewFlags), &Wanted, ParentId,
                         Storage, ChildId);
  finishInParent(Wanted.Wait, Child);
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

BACKSTOP_EXPORT_WEAK __attribute__((alias("mmap"))) decltype(mmap64) mmap64;
// NOLINTEND(readability-identifier-naming)
