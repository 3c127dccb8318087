//===- Batches.h - Batches that a signal cuts short -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// sendmmsg and recvmmsg count messages, where other transfers count bytes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_BATCHES_H
#define BACKSTOP_OS_LINUX_BATCHES_H

#include "os/linux/Transfers.h"

namespace backstop::os {

bool isBatch(const SystemCall &Call);

/// Whether the batch \p Call may have gone on after \p Done messages, had no
/// signal come.
bool isShortBatch(const SystemCall &Call, size_t Done);

/// Transfers the rest of such a call, and returns the total.
long finishBatch(const SystemCall &Call, size_t Done);

} // namespace backstop::os

#endif // BACKSTOP_OS_LINUX_BATCHES_H
