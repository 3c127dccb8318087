//===- SetUpFailure.h - When a module cannot start --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The code in libbackstop-module.a can run before it is relocated, and then
// fails through these functions.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_CORE_SETUPFAILURE_H
#define BACKSTOP_CORE_SETUPFAILURE_H

#include "os/Files.h"

namespace backstop {

/// The runtime's own printing may not be relocated yet.
template <size_t Size> [[noreturn]] void failSetUp(const char (&Reason)[Size]) {
  static constexpr char Kind[] = "ERROR: Backstop: shadow-setup-failed: ";
  os::write(os::StandardError, Kind, sizeof(Kind) - 1);
  os::write(os::StandardError, Reason, Size - 1);
  __builtin_trap();
}

[[noreturn]] inline void failSetUp() {
  failSetUp("a module cannot map or protect memory\nHINT: raise ulimit -v, and "
            "allow mmap and mprotect\n");
}

} // namespace backstop

#endif // BACKSTOP_CORE_SETUPFAILURE_H
