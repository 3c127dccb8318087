//===- Files.cpp - Files and descriptors ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Files.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

using namespace backstop;

void os::closeAllFiles() {
  // Kernels before 5.9 lack close_range.
  constexpr long CloseRange = 436;
  if (failed(sys(CloseRange, 0, UINT32_MAX, 0)))
    for (int Fd = 0; Fd < 1024; ++Fd)
      close(Fd);
}

long os::readFully(int Fd, void *Buffer, size_t Size) {
  size_t Done = 0;
  while (Done < Size) {
    long Count = read(Fd, static_cast<char *>(Buffer) + Done, Size - Done);
    if (Count == 0)
      break;
    if (Count > 0)
      Done += Count;
    else if (Count != -EINTR)
      return Count;
  }
  return Done;
}

long os::readFile(const char *Path, char *Buffer, size_t Size) {
  long Fd = open(Path, O_RDONLY);
  long Length = Fd;
  if (!failed(Fd)) {
    Length = readFully(Fd, Buffer, Size - 1);
    close(Fd);
  }
  Buffer[max(Length, 0L)] = '\0';
  return Length;
}

static bool waitFor(int Fd, short Event, int Milliseconds) {
  pollfd Wait = {Fd, Event, 0};
  return sys(SYS_poll, &Wait, 1, Milliseconds) > 0;
}

bool os::waitUntilReadable(int Fd, int Milliseconds) {
  return waitFor(Fd, POLLIN, Milliseconds);
}

bool os::waitUntilWritable(int Fd, int Milliseconds) {
  return waitFor(Fd, POLLOUT, Milliseconds);
}

bool os::isTerminal(int Fd) {
  winsize Size;
  return !failed(sys(SYS_ioctl, Fd, TIOCGWINSZ, &Size));
}

bool os::isSameFile(const char *Path, const char *OtherPath) {
  struct stat One = {}, Other = {};
  return !sys(SYS_stat, Path, &One) && !sys(SYS_stat, OtherPath, &Other) &&
         One.st_dev == Other.st_dev && One.st_ino == Other.st_ino;
}
