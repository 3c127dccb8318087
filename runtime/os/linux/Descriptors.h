//===- Descriptors.h - How a descriptor makes calls wait --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_DESCRIPTORS_H
#define BACKSTOP_OS_LINUX_DESCRIPTORS_H

#include "os/Threads.h"

namespace backstop::os {

bool blocks(int Fd);

/// Returns an integer option of a socket, or zero for any other descriptor.
int socketOption(int Fd, int Name);

bool isStreamSocket(int Fd);

/// Whether a socket has an error, which this leaves in it.
bool hasError(int Fd);

/// Returns how many bytes can be read at once.
size_t bytesAvailable(int Fd);

/// Holds VMIN and VTIME, where they apply to a read.
struct TerminalWait {
  size_t Bytes = 0;
  uint64_t Timeout = NoTimeout;
};
TerminalWait findTerminalWait(int Fd);

} // namespace backstop::os

#endif // BACKSTOP_OS_LINUX_DESCRIPTORS_H
