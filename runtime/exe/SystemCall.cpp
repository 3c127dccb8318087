//===- SystemCall.cpp - A stand-in for libc's syscall ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program can get round the other interposers by making a call by its number.
// This definition is weak too. It calls none of them, since a program's own may
// be written in terms of it.
//
//===----------------------------------------------------------------------===//

#include "core/Placement.h"
#include "exe/Limits.h"
#include "os/CallNumbers.h"
#include "services/mirror/MirrorExports.h"
#include "services/mirror/Shrink.h"

using namespace backstop;
using os::Call;

static long forward(long Number, long A, long B, long C, long D, long E,
                    long F) {
  if (auto *Next = __backstop_mirror_successors_v3()->Syscall)
      [[clang::musttail]]
    return Next(Number, A, B, C, D, E, F);
  return setErrno(os::callAsAsked(Number, A, B, C, D, E, F));
}

/// Returns false if the call would map over slots that are in use.
static bool makeRoom(Call Kind, long A, long B, long C, long D, long E) {
  if (Kind == Call::Mmap && A)
    return makeRoomFor(A, B) || !(D & MAP_FIXED);
  if (Kind == Call::Mremap && D & MREMAP_FIXED)
    return makeRoomFor(E, C);
  if (Kind == Call::Shmat && B)
    makeRoomFor(B, PageSize);
  return true;
}

static long mapByNumber(long Number, long A, long B, long C, long D, long E,
                        long F) {
  return makeRoom(Call(Number), A, B, C, D, E)
             ? forward(Number, A, B, C, D, E, F)
             : setErrno(-ENOMEM);
}

// libc declares it with an ellipsis, which comes to the same on this processor.
BACKSTOP_EXPORT __attribute__((weak)) long
makeSystemCall(long Number, long A, long B, long C, long D, long E,
               long F) asm(BACKSTOP_CALL_BY_NUMBER);

long makeSystemCall(long Number, long A, long B, long C, long D, long E,
                    long F) {
  if (os::isForkCall(Number, A, B))
    if (auto *Run = hook::MakeForkCall.first()) [[clang::musttail]]
      return Run(Number, A, B, C, D, E, F);
  if (isPlacingCall(Number))
    return placeByNumber(mapByNumber, Number, A, B, C, D, E, F);
  switch (Call(Number)) {
  case Call::Setrlimit:
    if (int(A) == RLIMIT_AS)
      return changeLimit(0, RLIMIT_AS, reinterpret_cast<rlimit *>(B), nullptr);
    break;
  case Call::Prlimit:
    if (int(B) == RLIMIT_AS)
      return changeLimit(A, RLIMIT_AS, reinterpret_cast<rlimit *>(C),
                         reinterpret_cast<rlimit *>(D));
    break;
  case Call::Mlockall:
    return lockAllPages(A);
  case Call::Sigaction:
  case Call::Sigaltstack:
    if (auto *Run = hook::MakeSignalCall.first())
      return Run(Number, A, B, C, D);
    break;
  default:
    break;
  }
  if (os::concernsFaults(Number, A))
    return __backstop_mirror_fault_call_v1(
        __backstop_mirror_successors_v3()->Syscall, Number, A, B, C, D, E);
  [[clang::musttail]] return forward(Number, A, B, C, D, E, F);
}
