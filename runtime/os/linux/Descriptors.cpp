//===- Descriptors.cpp - How a descriptor makes calls wait ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Descriptors.h"
#include "os/linux/Syscall.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>

using namespace backstop;
using namespace backstop::os;

bool os::blocks(int Fd) { return !(sys(SYS_fcntl, Fd, F_GETFL) & O_NONBLOCK); }

int os::socketOption(int Fd, int Name) {
  int Value = 0;
  socklen_t Size = sizeof(Value);
  sys(SYS_getsockopt, Fd, SOL_SOCKET, Name, &Value, &Size);
  return Value;
}

bool os::isStreamSocket(int Fd) {
  return socketOption(Fd, SO_TYPE) == SOCK_STREAM;
}

bool os::hasError(int Fd) {
  pollfd Asked = {Fd, 0, 0};
  while (sys(SYS_poll, &Asked, 1, 0) == -EINTR)
    continue;
  return Asked.revents & POLLERR;
}

size_t os::bytesAvailable(int Fd) {
  int Count = 0;
  sys(SYS_ioctl, Fd, FIONREAD, &Count);
  return Count;
}

TerminalWait os::findTerminalWait(int Fd) {
  // The kernel's structure is shorter than libc's, but starts alike.
  termios Settings = {};
  struct stat Status = {};
  if (sys(SYS_fstat, Fd, &Status) || !S_ISCHR(Status.st_mode) || !blocks(Fd) ||
      sys(SYS_ioctl, Fd, TCGETS, &Settings) || Settings.c_lflag & ICANON)
    return {};
  // The master of a pseudo-terminal shows the settings of the other end.
  if (unsigned Number; !sys(SYS_ioctl, Fd, TIOCGPTN, &Number))
    return {};
  const unsigned Tenths = Settings.c_cc[VTIME];
  return {Settings.c_cc[VMIN], Tenths ? 100 * Millisecond * Tenths : NoTimeout};
}
