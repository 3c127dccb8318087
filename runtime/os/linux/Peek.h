//===- Peek.h - Reading memory that may not be there ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// After a violation no pointer can be trusted. These reads fail instead of
// faulting, unless another thread unmaps the memory at that very moment.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_PEEK_H
#define BACKSTOP_OS_LINUX_PEEK_H

#include "os/linux/Syscall.h"

namespace backstop {

/// Probes with rt_sigprocmask, which reads the signal set before it rejects a
/// meaningless operation. Unlike other probes, that needs no descriptor and
/// passes most sandboxes. Like any read, it can make a stack grow.
inline bool isReadable(uintptr_t Address) {
  // Aligned, so that the probe stays within the page.
  return sys(SYS_rt_sigprocmask, -1, alignDown(Address, sizeof(SignalSet)),
             nullptr, sizeof(SignalSet)) == -EINVAL;
}

/// Reads at most a page.
bool peekBytes(uintptr_t Address, void *To, size_t Size);

template <typename T> bool peek(uintptr_t Address, T &Value) {
  return peekBytes(Address, &Value, sizeof(T));
}

/// Gives zero for what cannot be read.
template <typename T = uintptr_t> T peekOrZero(uintptr_t Address) {
  T Value = 0;
  peek(Address, Value);
  return Value;
}

} // namespace backstop

#endif // BACKSTOP_OS_LINUX_PEEK_H
