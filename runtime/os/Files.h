//===- Files.h - Files and descriptors --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Flags are those of <fcntl.h>. os/Error.h says how these functions fail.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_FILES_H
#define BACKSTOP_OS_FILES_H

#include "os/Error.h"

#include <fcntl.h>

namespace backstop::os {

constexpr int StandardError = 2;

/// Returns a descriptor, which is closed on exec.
BACKSTOP_INLINE long open(const char *Path, int Flags, unsigned Mode = 0);

/// Creates an empty file in memory. The memory map shows it under \p Name.
BACKSTOP_INLINE long createMemoryFile(const char *Name);

BACKSTOP_INLINE long resizeFile(int Fd, uint64_t Size);

/// Creates a pipe whose descriptors stay open on exec.
BACKSTOP_INLINE long createPipe(int (&Fds)[2]);

BACKSTOP_INLINE long close(int Fd);
void closeAllFiles();

// These return the number of bytes transferred, which may be less than Size.
BACKSTOP_INLINE long read(int Fd, void *Buffer, size_t Size);
BACKSTOP_INLINE long readAt(int Fd, void *Buffer, size_t Size, uint64_t Offset);
BACKSTOP_INLINE long write(int Fd, const void *Buffer, size_t Size);
BACKSTOP_INLINE long writeAt(int Fd, const void *Buffer, size_t Size,
                             uint64_t Offset);

/// Reads until it has \p Size bytes or the file ends, and returns the count.
long readFully(int Fd, void *Buffer, size_t Size);

/// Reads the start of a file as a terminated string. Returns its length, which
/// is less than \p Size.
long readFile(const char *Path, char *Buffer, size_t Size);

/// Fills \p Buffer with the next `dirent64` records. Returns their total size,
/// which is zero at the end of the directory.
BACKSTOP_INLINE long readDirectory(int Fd, void *Buffer, size_t Size);

/// Returns the length of the link's target, which is not terminated.
BACKSTOP_INLINE long readLink(const char *Path, char *Buffer, size_t Size);

// These return false if the time runs out.
bool waitUntilReadable(int Fd, int Milliseconds);
bool waitUntilWritable(int Fd, int Milliseconds);

bool isTerminal(int Fd);

/// Whether both paths exist and lead to one file.
bool isSameFile(const char *Path, const char *OtherPath);

} // namespace backstop::os

#include "os/linux/Files.inc"

#endif // BACKSTOP_OS_FILES_H
