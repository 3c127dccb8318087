//===- SetUpFailure.h - When a module cannot start --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For libbackstop-module.a, whose code can run before it is relocated.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_COMMON_SETUPFAILURE_H
#define BACKSTOP_COMMON_SETUPFAILURE_H

#include "common/Syscall.h"

namespace backstop {

/// The runtime's own printing may not be relocated yet.
[[noreturn]] inline void failSetUp() {
  static constexpr char Message[] =
      "ERROR: Backstop: shadow-setup-failed: a module cannot map or protect "
      "memory\nHINT: raise ulimit -v, and allow mmap and mprotect\n";
  sys(SYS_write, 2, Message, sizeof(Message) - 1);
  __builtin_trap();
}

} // namespace backstop

#endif // BACKSTOP_COMMON_SETUPFAILURE_H
