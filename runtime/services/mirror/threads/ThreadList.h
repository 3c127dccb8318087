//===- ThreadList.h - The process's threads ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads what /proc says about them. It is no snapshot, since threads may start
// and end meanwhile.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H
#define BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H

#include "os/Signals.h"
#include "os/ThreadList.h"

namespace backstop {

/// The signals that \p Thread has blocked, or none if the kernel will not tell.
SignalSet signalMaskOfThread(uint32_t Thread);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_THREADS_THREADLIST_H
