//===- StandInsStatic.cpp - Stand-ins of a static program -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static program has no next definition of _Fork to look up, so the driver
// links it with --wrap.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/oscar/StandIns.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {
pid_t __real__Fork();

__attribute__((weak)) pid_t __wrap__Fork() {
  return backstop::oscar::forkWithHeap(__real__Fork);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
