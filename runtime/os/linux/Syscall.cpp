//===- Syscall.cpp - Raw system calls -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The loops and tables around raw system calls that several callers share.
//
//===----------------------------------------------------------------------===//

#include "os/linux/Syscall.h"

#include <fcntl.h>
#include <signal.h>

namespace backstop {

const char *describeError(long Result) {
  switch (-Result) {
  case EPERM:
    return "operation not permitted";
  case ENOENT:
    return "no such file or directory";
  case EAGAIN:
    return "resource temporarily unavailable";
  case ENOMEM:
    return "cannot allocate memory";
  case EACCES:
    return "permission denied";
  case EEXIST:
    return "already exists";
  case ENOTDIR:
    return "not a directory";
  case EISDIR:
    return "is a directory";
  case EINVAL:
    return "invalid argument";
  case EMFILE:
    return "too many open files";
  case ENOSPC:
    return "no space left on device";
  case EROFS:
    return "read-only file system";
  case ENOSYS:
    return "system call not available";
  case ELOOP:
    return "is a symbolic link";
  default:
    return "system error";
  }
}

long readFully(int Fd, void *Buffer, size_t Size) {
  size_t Done = 0;
  while (Done < Size) {
    long Count = sys(SYS_read, Fd, (char *)Buffer + Done, Size - Done);
    if (Count == 0)
      break;
    if (Count > 0)
      Done += Count;
    else if (Count != -EINTR)
      return Count;
  }
  return Done;
}

long readFile(const char *Path, char *Buffer, size_t Size) {
  long Fd = sys(SYS_openat, AT_FDCWD, Path, O_RDONLY | O_CLOEXEC);
  long Length = Fd;
  if (!failed(Fd)) {
    Length = readFully(Fd, Buffer, Size - 1);
    sys(SYS_close, Fd);
  }
  Buffer[max(Length, 0L)] = '\0';
  return Length;
}

SignalSet setSignalMask(SignalSet Blocked) {
  SignalSet Previous = 0;
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &Blocked, &Previous, sizeof(Blocked));
  return Previous;
}

} // namespace backstop
