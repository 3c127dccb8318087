//===- ThreadList.h - The process's threads ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads what /proc says about them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H
#define BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H

#include "core/KnownThreads.h"
#include "os/Signals.h"

namespace backstop {

/// Whether \p Thread has SIGSEGV blocked, or the kernel will not tell.
bool mayBlockFaults(uint32_t Thread);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H
