//===- ReentrancyGuard.h - Noticing calls from handlers ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A signal mostly arrives as a system call returns, and Oscar makes those with
// a subheap locked. A handler that called it then would wait for its own
// thread.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_REENTRANCYGUARD_H
#define BACKSTOP_MECHANISMS_OSCAR_REENTRANCYGUARD_H

#include "core/Print.h"

namespace backstop::oscar {

/// One of these exists while its thread takes, holds or releases a subheap's
/// lock. Making a second one stops the program.
class ReentrancyGuard {
public:
  ReentrancyGuard() {
    if (IsInAllocator)
      fatal("heap-reentered",
            "a signal handler has called the allocator while its thread was in "
            "it, or has jumped out of it\nHINT: malloc, free and exit are not "
            "async-signal-safe.");
    IsInAllocator = true;
  }
  ~ReentrancyGuard() { IsInAllocator = false; }
  ReentrancyGuard(const ReentrancyGuard &) = delete;
  ReentrancyGuard &operator=(const ReentrancyGuard &) = delete;

  static bool isActive() { return IsInAllocator; }

private:
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it starts as zero.
  static inline thread_local volatile bool IsInAllocator;
};

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_REENTRANCYGUARD_H
