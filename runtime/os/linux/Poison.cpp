//===- Poison.cpp - Making pages fault through userfaultfd ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Poison.h"
#include "os/Files.h"
#include "os/linux/Syscall.h"

#include <linux/ioctl.h>
#include <linux/userfaultfd.h>

using namespace backstop;

// These parts of the interface are too recent for some systems' headers.
namespace {
struct PoisonRequest {
  uffdio_range Range;
  uint64_t Mode;
  int64_t Done;
};
} // namespace
constexpr unsigned long PoisonCommand = _IOWR(UFFDIO, 8, PoisonRequest);
constexpr uint64_t PoisonFeature = 1 << 14;
constexpr int UserModeOnly = 1;

long os::openPoisoner() {
  // That flag lets a process without privileges have one.
  const long Fd = sys(SYS_userfaultfd, O_CLOEXEC | UserModeOnly);
  if (failed(Fd))
    return Fd;
  uffdio_api Wanted = {UFFD_API, PoisonFeature, 0};
  long Result = sys(SYS_ioctl, Fd, UFFDIO_API, &Wanted);
  if (!failed(Result)) {
    // A program may count on open to return the lowest number that it has
    // closed.
    constexpr int High = 512;
    Result = sys(SYS_fcntl, Fd, F_DUPFD_CLOEXEC, High);
    if (failed(Result))
      Result = sys(SYS_fcntl, Fd, F_DUPFD_CLOEXEC, StandardError + 1);
  }
  close(Fd);
  return Result;
}

bool os::isPoisoner(int Fd, uintptr_t Page) {
  uffdio_range Range = {Page, PageSize};
  return !sys(SYS_ioctl, Fd, UFFDIO_WAKE, &Range);
}

long os::allowPoison(int Fd, uintptr_t Start, size_t Size) {
  // In this mode only pages that are write-protected fault, and none ever is.
  uffdio_register Wanted = {{Start, Size}, UFFDIO_REGISTER_MODE_WP, 0};
  return sys(SYS_ioctl, Fd, UFFDIO_REGISTER, &Wanted);
}

long os::poison(int Fd, uintptr_t Start, size_t Size) {
  PoisonRequest Wanted = {{Start, Size}, 0, 0};
  return sys(SYS_ioctl, Fd, PoisonCommand, &Wanted);
}
