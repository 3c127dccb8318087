//===- StandIns.h - Oscar's stand-ins for functions of libc -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Those for _Fork, clone and a call by number give a child its heap
// (DirectFork.h). The others keep the program's mappings off dead addresses.
// All are weak, in case the program has its own.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_OSCAR_STANDINS_H
#define BACKSTOP_MECHANISMS_OSCAR_STANDINS_H

#include <sys/types.h>

namespace backstop::oscar {

/// Finds the functions that the stand-ins hide, and adds their hook.
void startStandIns();

/// Does the work of _Fork by way of \p Next or, if that is null, the successor.
pid_t forkWithHeap(pid_t (*Next)());

} // namespace backstop::oscar

#endif // BACKSTOP_MECHANISMS_OSCAR_STANDINS_H
