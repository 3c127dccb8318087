//===- Waiting.h - The system calls that a signal cuts short ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_WAITING_H
#define BACKSTOP_OS_LINUX_WAITING_H

#include "base/Base.h"

namespace backstop::os {

struct SystemCall {
  long Args[6];
  long Number;

  template <typename T> T *pointer(size_t Index) const {
    return reinterpret_cast<T *>(Args[Index]);
  }
};

struct Outcome {
  long Result;
  /// This is zero if resumeCall() has found the call cut short.
  uintptr_t IsFinal;
};

/// Whether \p Call is one that waits, and that can be made again if it has
/// failed with EINTR.
bool isWait(const SystemCall &Call);

/// Whether \p Call fails with EINTR for a handler without SA_RESTART.
bool isInterruptible(const SystemCall &Call);

/// Returns the address of the signal mask that \p Call waits under, or zero.
uintptr_t findSignalMask(const SystemCall &Call);

/// Returns the relative timeout of the wait \p Call, or NoTimeout.
uint64_t timeoutOf(const SystemCall &Call);

/// Whether making the wait \p Call again would start its timeout again.
bool hasRelativeTimeout(const SystemCall &Call);

/// Whether such a call has stored how much of its timeout is left.
bool tellsWhatIsLeft(const SystemCall &Call);

/// Does the work of wouldLoseProgress() for another thread's \p Call.
bool hasProgressToLose(const SystemCall &Call);

/// Whether \p Call reads a terminal that has a timeout.
bool isTimedRead(const SystemCall &Call);

/// Takes \p Nanoseconds off a timeout that the kernel updates, if \p Call has
/// one.
void shortenInPlace(const SystemCall &Call, uint64_t Nanoseconds);

/// Makes a call with a relative timeout again, with what is left of its timeout
/// after \p Waited nanoseconds, until it ends for another reason than a stop. A
/// stop may still cut a transfer short.
Outcome finishWait(const SystemCall &Call, uint64_t Waited);

/// Waits until the descriptor of \p Call is ready for it, for at most its
/// timeout less \p Waited. Returns zero, -EAGAIN or -EINTR.
long awaitDescriptor(const SystemCall &Call, uint64_t Waited);

/// Is like awaitDescriptor(), but waits for at most \p Nanoseconds.
long awaitDescriptorFor(const SystemCall &Call, uint64_t Nanoseconds);

/// Makes \p Call at a place that resumeCall() knows.
Outcome repeatCall(const SystemCall &Call) asm("__backstop_repeat_call");

} // namespace backstop::os

#endif // BACKSTOP_OS_LINUX_WAITING_H
