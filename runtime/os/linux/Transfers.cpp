//===- Transfers.cpp - Transfers that a signal cuts short -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Transfers.h"
#include "os/linux/Syscall.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

using namespace backstop;
using namespace backstop::os;

static bool hasMessage(const SystemCall &Call) {
  return Call.Number == SYS_sendmsg || Call.Number == SYS_recvmsg;
}

/// Returns the index of the argument that points to the buffer or the buffers.
static size_t bufferArg(const SystemCall &Call) {
  return Call.Number != SYS_getrandom;
}

/// Returns the bytes that follow the first \p Done, in the buffer that holds
/// the next one.
static iovec nextPiece(const SystemCall &Call, size_t Done) {
  // The kernel keeps track of the place in the file.
  if (Call.Number == SYS_sendfile)
    return {nullptr, Call.Args[3] - Done};
  const size_t Index = bufferArg(Call);
  const iovec Only = {Call.pointer<char>(Index), size_t(Call.Args[Index + 1])};
  const iovec *Pieces = &Only;
  size_t Count = 1;
  if (Call.Number == SYS_writev) {
    Pieces = Call.pointer<iovec>(1);
    Count = int(Call.Args[2]);
  } else if (hasMessage(Call)) {
    Pieces = Call.pointer<msghdr>(1)->msg_iov;
    Count = Call.pointer<msghdr>(1)->msg_iovlen;
  }
  for (size_t I = 0; I < Count; Done -= Pieces[I++].iov_len)
    if (Done < Pieces[I].iov_len)
      return {static_cast<char *>(Pieces[I].iov_base) + Done,
              Pieces[I].iov_len - Done};
  return {};
}

static bool blocks(int Fd) {
  return !(sys(SYS_fcntl, Fd, F_GETFL) & O_NONBLOCK);
}

static bool isStream(int Fd) {
  int Type = 0;
  socklen_t Size = sizeof(Type);
  sys(SYS_getsockopt, Fd, SOL_SOCKET, SO_TYPE, &Type, &Size);
  return Type == SOCK_STREAM;
}

/// Whether \p Fd is /dev/urandom, /dev/zero or one of their kin.
static bool isEndless(int Fd) {
  constexpr unsigned MemoryDevices = 1;
  struct stat Status = {};
  sys(SYS_fstat, Fd, &Status);
  return S_ISCHR(Status.st_mode) && Status.st_rdev >> 8 == MemoryDevices;
}

/// Whether sendfile would have gone on. It also ends with its input, and when a
/// pipe is full.
static bool hasMoreToSend(const SystemCall &Call) {
  struct stat Output = {}, Input = {};
  sys(SYS_fstat, Call.Args[0], &Output);
  sys(SYS_fstat, Call.Args[1], &Input);
  const off_t *Given = Call.pointer<off_t>(2);
  return !S_ISFIFO(Output.st_mode) && S_ISREG(Input.st_mode) &&
         (Given ? *Given : sys(SYS_lseek, Call.Args[1], 0, SEEK_CUR)) <
             Input.st_size;
}

bool os::isShortTransfer(const SystemCall &Call, size_t Done) {
  const int Fd = Call.Args[0], Flags = Call.Args[hasMessage(Call) ? 2 : 3];
  auto IsShort = [&] { return nextPiece(Call, Done).iov_len != 0; };
  switch (Call.Number) {
  case SYS_getrandom:
    return IsShort();
  case SYS_read:
    // These devices look for signals only at the end of a page.
    return Done % PageSize == 0 && IsShort() && isEndless(Fd);
  case SYS_write:
  case SYS_writev:
    return IsShort() && blocks(Fd);
  case SYS_sendfile:
    return IsShort() && blocks(Fd) && hasMoreToSend(Call);
  case SYS_sendto:
  case SYS_sendmsg:
    return !(Flags & MSG_DONTWAIT) && IsShort() && blocks(Fd);
  case SYS_recvmsg:
    // A receive also ends where control messages come.
    if (Call.pointer<msghdr>(1)->msg_control)
      return false;
    [[fallthrough]];
  case SYS_recvfrom:
    return (Flags & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT)) == MSG_WAITALL &&
           IsShort() && blocks(Fd) && isStream(Fd);
  default:
    return false;
  }
}

long os::finishTransfer(const SystemCall &Call, size_t Done) {
  SystemCall Again = Call;
  // sendfile also looks for signals while there is room, of which poll may ask
  // for more.
  const bool EndsEarly = Call.Number == SYS_sendfile;
  bool WasWaiting = isWait(Call) && !EndsEarly;
  for (iovec Piece; (Piece = nextPiece(Call, Done)).iov_len;) {
    // The program's signals would have ended the call, but would only restart
    // one that has transferred nothing yet.
    if (WasWaiting && awaitDescriptor(Call, /*Waited=*/0))
      break;
    msghdr Message = {};
    if (Call.Number == SYS_writev) {
      Again.Args[1] = long(&Piece);
      Again.Args[2] = 1;
    } else if (Call.Number == SYS_sendfile) {
      Again.Args[3] = long(Piece.iov_len);
    } else if (hasMessage(Call)) {
      Message.msg_iov = &Piece;
      Message.msg_iovlen = 1;
      Again.Args[1] = long(&Message);
    } else {
      Again.Args[bufferArg(Call)] = long(Piece.iov_base);
      Again.Args[bufferArg(Call) + 1] = long(Piece.iov_len);
    }
    const Outcome Part = repeatCall(Again);
    const size_t Count = max(Part.Result, 0L);
    Done += Count;
    if (EndsEarly)
      WasWaiting = !Count;
    if (Part.IsFinal && Count < Piece.iov_len)
      break;
  }
  return long(Done);
}
