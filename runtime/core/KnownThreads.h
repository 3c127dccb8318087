//===- KnownThreads.h - The process's threads -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_KNOWNTHREADS_H
#define BACKSTOP_CORE_KNOWNTHREADS_H

#include "os/ThreadList.h"
#include "os/glibc/Threads.h"

namespace backstop {

/// Calls \p Visit with the ID of each thread that /proc lists, or else libc.
/// Threads may start and end meanwhile, and one may be visited twice. Returns
/// zero or an error.
template <typename Visitor> long forEachKnownThread(Visitor Visit) {
  long Error = os::forEachThread(Visit);
  if (!failed(Error))
    return 0;
  constexpr int Attempts = 4;
  Error = -EAGAIN;
  for (int Attempt = 0; Attempt < Attempts && Error == -EAGAIN; ++Attempt)
    Error = libc::forEachThread(Visit);
  return Error;
}

/// Whether the calling thread is the only one. In a child of fork or vfork,
/// libc may believe otherwise.
inline bool isOnlyThread() {
  unsigned Count = 0;
  forEachKnownThread([&](uint32_t) { ++Count; });
  return Count == 1;
}

} // namespace backstop

#endif // BACKSTOP_CORE_KNOWNTHREADS_H
