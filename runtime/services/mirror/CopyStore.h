//===- CopyStore.h - Hidden memory for saved return addresses ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scheduler that copies stacks gets a handle for each task's return
// addresses, and never their bytes. A handle is checked before use, so one that
// has been overwritten cannot lead to memory that an attacker has filled.
//
// Everything here is safe in a signal handler and on any thread. Call it only
// after the mirror has started, or after startWithoutMirror().
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SERVICES_MIRROR_COPYSTORE_H
#define BACKSTOP_SERVICES_MIRROR_COPYSTORE_H

#include "base/Base.h"

namespace backstop {

struct CopyChunk;

/// Names a copy. No copy has the handle zero.
using CopyHandle = uint64_t;

/// Builds a copy. Stops the process if there is no memory for it.
class CopyWriter {
public:
  CopyWriter();

  void writeBytes(const void *From, size_t Size);
  template <typename T> void write(const T &Value) {
    writeBytes(&Value, sizeof(T));
  }

  CopyHandle finish();

private:
  uint32_t First;
  CopyChunk *Last;
  size_t Filled = 0;
};

/// Reads what a CopyWriter wrote, in the same order.
class CopyReader {
public:
  /// Stops the process unless \p Handle names a live copy.
  explicit CopyReader(CopyHandle Handle);

  void readBytes(void *To, size_t Size);
  template <typename T> T read() {
    T Value;
    readBytes(&Value, sizeof(T));
    return Value;
  }

private:
  const CopyChunk *Current;
  size_t Consumed = 0;
};

/// Stops the process unless \p Handle names a live copy.
void releaseCopy(CopyHandle Handle);

/// The hidden memory that a copy of \p Size bytes takes.
size_t footprintOfCopy(size_t Size);

} // namespace backstop

#endif // BACKSTOP_SERVICES_MIRROR_COPYSTORE_H
