//===- Files.inc - Linux's definitions for os/Files.h -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Syscall.h"

#include <sys/mman.h>

namespace backstop::os {

inline long open(const char *Path, int Flags, unsigned Mode) {
  return sys(SYS_openat, AT_FDCWD, Path, Flags | O_CLOEXEC, Mode);
}

inline long createMemoryFile(const char *Name) {
  return sys(SYS_memfd_create, Name, MFD_CLOEXEC);
}

inline long resizeFile(int Fd, uint64_t Size) {
  return sys(SYS_ftruncate, Fd, Size);
}

inline long createPipe(int (&Fds)[2]) { return sys(SYS_pipe2, Fds, 0); }

inline long close(int Fd) { return sys(SYS_close, Fd); }

inline long read(int Fd, void *Buffer, size_t Size) {
  return sys(SYS_read, Fd, Buffer, Size);
}

inline long readAt(int Fd, void *Buffer, size_t Size, uint64_t Offset) {
  return sys(SYS_pread64, Fd, Buffer, Size, Offset);
}

inline long write(int Fd, const void *Buffer, size_t Size) {
  return sys(SYS_write, Fd, Buffer, Size);
}

inline long writeAt(int Fd, const void *Buffer, size_t Size, uint64_t Offset) {
  return sys(SYS_pwrite64, Fd, Buffer, Size, Offset);
}

inline long readDirectory(int Fd, void *Buffer, size_t Size) {
  return sys(SYS_getdents64, Fd, Buffer, Size);
}

inline long readLink(const char *Path, char *Buffer, size_t Size) {
  return sys(SYS_readlink, Path, Buffer, Size);
}

} // namespace backstop::os
