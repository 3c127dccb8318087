//===- Busy.h - Noticing calls from signal handlers -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A signal mostly arrives as a system call returns, and Oscar makes those with
// a heap locked. A handler that called it then would wait for its own thread.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_BUSY_H
#define BACKSTOP_MECHANISMS_OSCAR_BUSY_H

#include "core/Print.h"

namespace backstop::oscar {

/// Exists while its thread takes, holds or releases a heap's lock.
class Busy {
public:
  Busy() {
    if (IsBusy)
      fatal("heap-reentered",
            "a signal handler has called the allocator while its thread was in "
            "it, or has jumped out of it\nHINT: malloc, free and exit are not "
            "async-signal-safe.");
    IsBusy = true;
  }
  ~Busy() { IsBusy = false; }
  Busy(const Busy &) = delete;
  Busy &operator=(const Busy &) = delete;

  static bool isThisThread() { return IsBusy; }

private:
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it starts as zero.
  static inline thread_local volatile bool IsBusy;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_BUSY_H
