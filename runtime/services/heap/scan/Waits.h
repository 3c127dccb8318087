//===- Waits.h - When a thread began to wait --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Linux does not say how much of a timeout is left when a signal cuts the call
// short. So libc's functions that wait are led through stand-ins, which note
// the time.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_HEAP_SCAN_WAITS_H
#define BACKSTOP_SERVICES_HEAP_SCAN_WAITS_H

#include "os/InterruptedCall.h"

namespace backstop::heap {

/// Sets up the stand-ins, at start-up. A static program cannot have them.
void timeWaits();

/// Returns what is known of the call that the calling thread was in when it had
/// the registers \p Machine.
os::NotedCall currentWait(const mcontext_t &Machine);

} // namespace backstop::heap

#endif // BACKSTOP_SERVICES_HEAP_SCAN_WAITS_H
