//===- Transfers.h - Transfers that a signal cuts short ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_TRANSFERS_H
#define BACKSTOP_OS_LINUX_TRANSFERS_H

#include "os/linux/Waiting.h"

namespace backstop::os {

/// Whether \p Call would have transferred more than \p Done bytes, had no
/// signal come.
bool isShortTransfer(const SystemCall &Call, size_t Done);

/// Transfers the rest of such a call, and returns the total. \p ControlRoom is
/// what prepareReceive() has returned.
long finishTransfer(const SystemCall &Call, size_t Done,
                    size_t ControlRoom = 0);

} // namespace backstop::os

#endif // BACKSTOP_OS_LINUX_TRANSFERS_H
