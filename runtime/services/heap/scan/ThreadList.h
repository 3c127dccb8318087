//===- ThreadList.h - The threads of the process ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_THREADLIST_H
#define BACKSTOP_SERVICES_HEAP_SCAN_THREADLIST_H

#include "os/Error.h"

namespace backstop::heap {

/// Whether \p Error, from opening a file in /proc, is no sandbox's refusal.
inline bool isMissing(long Error) {
  return Error == -ENOENT || Error == -ENOTDIR || Error == -EMFILE;
}

/// Calls \p Visit with the ID of each thread. A thread that exits meanwhile may
/// hide another. Returns zero, -EAGAIN if the list has changed too much, or
/// another error.
long forEachThread(void (*Visit)(unsigned Id));

enum class ThreadState {
  /// It has exited, or is one of the kernel's own workers.
  Harmless,
  /// It waits for an event, or has been suspended.
  Asleep,
  /// It can run, or nothing is known.
  Runnable
};

ThreadState stateOf(unsigned Id);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_THREADLIST_H
