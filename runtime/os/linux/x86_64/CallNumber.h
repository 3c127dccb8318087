//===- CallNumber.h - The number of an interrupted system call --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel puts the result where the number was, and tells a handler nothing
// else. So this finds the number in the code that has loaded it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_X86_64_CALLNUMBER_H
#define BACKSTOP_OS_LINUX_X86_64_CALLNUMBER_H

#include <ucontext.h>

namespace backstop::os {

struct CallNumber {
  /// This is negative if the code does not show it.
  long Value = -1;
  /// Whether it is in the code itself, rather than in a variable.
  bool IsConstant = false;
};

/// \p Machine is just past a system call.
CallNumber decodeCallNumber(const mcontext_t &Machine);

} // namespace backstop::os

#endif // BACKSTOP_OS_LINUX_X86_64_CALLNUMBER_H
