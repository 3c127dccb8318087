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

/// \p Machine is just past a system call. Returns its number, or -1.
long decodeCallNumber(const mcontext_t &Machine);

} // namespace backstop::os

#endif // BACKSTOP_OS_LINUX_X86_64_CALLNUMBER_H
