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

#ifndef BACKSTOP_OS_PEEK_H
#define BACKSTOP_OS_PEEK_H

#include "os/Signals.h"

namespace backstop {

/// Whether the word that holds \p Address can be read. Like any read, the probe
/// can make a stack grow.
bool isReadable(uintptr_t Address);

/// Copies \p Size bytes, which must not exceed a page, or returns false if they
/// cannot be read.
bool peekBytes(uintptr_t Address, void *To, size_t Size);

template <typename T> bool peek(uintptr_t Address, T &Value) {
  return peekBytes(Address, &Value, sizeof(T));
}

/// Returns the value at \p Address, or zero if it cannot be read.
template <typename T = uintptr_t> T peekOrZero(uintptr_t Address) {
  T Value = 0;
  peek(Address, Value);
  return Value;
}

} // namespace backstop

#endif // BACKSTOP_OS_PEEK_H
