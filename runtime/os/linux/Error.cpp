//===- Error.cpp - The texts of error numbers -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Error.h"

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

} // namespace backstop
