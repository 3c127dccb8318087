//===- Waits.h - Stand-ins for libc's waits ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Linux does not say how much of a timeout is left when a signal cuts the call
// short. So libc's functions that wait are led through stand-ins, which note
// the time.
//
// Nor does it say which signal has done that. A stop that comes as a handler of
// the program's returns finds the same EINTR as one that has ended the call
// itself, and a call like sigsuspend must be made again only after the second.
// So its stand-in lets the stop in under the call's own mask alone.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_WAITS_H
#define BACKSTOP_SERVICES_HEAP_SCAN_WAITS_H

#include "core/Rebind.h"
#include "os/InterruptedCall.h"

namespace backstop::heap {

/// Each of the functions takes up to seven integers or pointers.
using WaitFunction = long(long, long, long, long, long, long, long);

/// Tells where a function has the address of its signal mask.
enum WaitKind : int8_t {
  MaskIsFirst = 0,
  MaskIsFourth = 3,
  MaskIsFifth = 4,
  MaskIsSixth = 5,
  HasNoMask,
  /// The function is syscall, so that depends on its first argument.
  TakesNumber,
  /// The function is sigsuspend, but the arguments are those of sigpause.
  TakesSignal,
  /// The function is recvmsg.
  TakesMessage
};

/// Does the work of a stand-in for \p Original.
long callWait(WaitFunction *Original, WaitKind Kind, long (&Args)[7]);

/// Prepares the stand-ins at start-up. Puts those for \p Library, if there is
/// one, in \p StandIns, and returns their number.
size_t watchWaits(const Exports &Library, StandIn *StandIns);

/// Ends the handler of an interrupt that has taken since \p Start, so that the
/// thread's system call goes on. \p Seen is that call, as /proc has shown it.
void hideInterrupt(ucontext_t &Context, os::SleepingCall Seen, uint64_t Start);

/// Stands in for the function that \p Find returns.
template <WaitKind Kind, WaitFunction *(&Find)()>
long standIn(long A, long B, long C, long D, long E, long F, long G) {
  // A child of clone may return on another stack.
  if (Kind == TakesNumber && !os::isResumable(A)) [[clang::musttail]]
    return Find()(A, B, C, D, E, F, G);
  long Args[] = {A, B, C, D, E, F, G};
  return callWait(Find(), Kind, Args);
}

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_WAITS_H
