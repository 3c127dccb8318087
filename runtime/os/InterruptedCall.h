//===- InterruptedCall.h - Hiding a signal from a system call ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// SA_RESTART does not cover calls that have a timeout, nor those that wait for
// signals or descriptors, nor a transfer that is partly done. A handler of the
// runtime's own uses these functions so that the program notices no more of it
// than of a debugger.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_INTERRUPTEDCALL_H
#define BACKSTOP_OS_INTERRUPTEDCALL_H

#include "base/Base.h"

#include <sys/socket.h>
#include <ucontext.h>

namespace backstop::os {

/// Identifies a system call in which a thread is asleep. The addresses are cut
/// to 32 bits.
struct SleepingCall {
  /// This is negative if the thread is in none, or that is not known.
  int Number = -1;
  uint32_t Sp = 0, Pc = 0;
};

/// Asks /proc about a thread. A process that has changed its user gets no
/// answer.
SleepingCall findSleepingCall(unsigned Thread);

/// Whether a signal would set the thread back: if it sleeps with a relative
/// timeout of more than a moment, or in the middle of sending data. Returns
/// \p IfAwake for a thread that is not known to sleep.
bool wouldLoseProgress(unsigned Thread, bool IfAwake);

/// Tells what a stand-in of libc's function has noted of the thread's call.
struct NotedCall {
  /// This is negative if it is not known.
  int Number = -1;
  /// At least this many nanoseconds of its timeout have passed.
  uint64_t Waited = 0;
  /// This is what prepareReceive() has returned.
  unsigned ControlRoom = 0;
  /// Whether the signal has come under the call's own mask. Then no handler of
  /// the program's can have ended the call.
  bool IsUnderOwnMask = false;
};

/// A stand-in for \p Receive calls this first, with the same arguments. Returns
/// the room for control messages, which a signal makes the kernel forget, or
/// zero. Returns -1 if the call is to fail, and has then set errno.
int prepareReceive(decltype(recvmsg) *Receive, int Fd, uintptr_t Message,
                   int Flags);

/// If the signal has cut a system call short, changes \p Machine so that the
/// thread finishes it. \p Seen is what findSleepingCall() said just before the
/// signal was sent. The handler has taken \p Paused nanoseconds. The thread's
/// code must be readable.
void resumeCall(mcontext_t &Machine, SleepingCall Seen, NotedCall Noted,
                uint64_t Paused);

/// Is like resumeCall(), but leaves the thread in none of the runtime's code.
/// So a timeout starts again, and a transfer stays short.
void restartCall(mcontext_t &Machine, SleepingCall Seen);

/// If the kernel is about to restart a call for the handler's SA_RESTART, makes
/// it fail with EINTR instead.
void failRestartedCall(mcontext_t &Machine);

/// Whether resumeCall() may resume the system call \p Number.
bool isResumable(long Number);

/// Returns the address of the signal mask that such a call waits under, or
/// zero.
uintptr_t findWaitMask(long Number, const long (&Args)[6]);

} // namespace backstop::os

#endif // BACKSTOP_OS_INTERRUPTEDCALL_H
