//===- Transfers.cpp - Transfers that a signal cuts short -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Transfers.h"
#include "os/linux/ControlMessages.h"
#include "os/linux/Descriptors.h"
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

static bool hasVector(const SystemCall &Call) {
  return Call.Number == SYS_readv || Call.Number == SYS_writev ||
         Call.Number == SYS_preadv2 || Call.Number == SYS_pwritev2;
}

static bool receives(const SystemCall &Call) {
  return Call.Number == SYS_read || Call.Number == SYS_readv ||
         Call.Number == SYS_preadv2 || Call.Number == SYS_recvfrom ||
         Call.Number == SYS_recvmsg;
}

/// Returns the flags of \p Call as a socket sees them.
static int flagsOf(const SystemCall &Call) {
  if (Call.Number == SYS_preadv2 || Call.Number == SYS_pwritev2)
    return Call.Args[5] & RWF_NOWAIT || Call.Args[3] != -1 ? MSG_DONTWAIT : 0;
  if (hasMessage(Call))
    return Call.Args[2];
  return Call.Number == SYS_sendto || Call.Number == SYS_recvfrom ? Call.Args[3]
                                                                  : 0;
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
  if (hasVector(Call)) {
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

/// Returns how many bytes the receive \p Call waits for, if it has room for
/// them.
static size_t bytesAwaited(const SystemCall &Call) {
  const int Fd = Call.Args[0], Flags = flagsOf(Call);
  if (Flags & (MSG_DONTWAIT | MSG_OOB | MSG_ERRQUEUE) || !blocks(Fd))
    return 0;
  if (!isStreamSocket(Fd))
    return findTerminalWait(Fd).Bytes;
  return Flags & MSG_WAITALL ? SIZE_MAX : socketOption(Fd, SO_RCVLOWAT);
}

static bool hasEndedAtControl(const SystemCall &Call) {
  return hasMessage(Call) && hasFinalControl(*Call.pointer<msghdr>(1));
}

static bool readsEndlessDevice(const SystemCall &Call) {
  return (Call.Number == SYS_read || hasVector(Call)) && receives(Call) &&
         isEndless(Call.Args[0]);
}

bool os::isShortTransfer(const SystemCall &Call, size_t Done) {
  auto IsShort = [&] { return nextPiece(Call, Done).iov_len != 0; };
  // The devices look for signals only at the end of a page.
  if (receives(Call))
    return IsShort() &&
           ((Done % PageSize == 0 && readsEndlessDevice(Call)) ||
            (Done < bytesAwaited(Call) && !hasEndedAtControl(Call)));
  switch (Call.Number) {
  case SYS_getrandom:
    return IsShort();
  case SYS_sendfile:
    return IsShort() && blocks(Call.Args[0]) && hasMoreToSend(Call);
  case SYS_write:
  case SYS_writev:
  case SYS_pwritev2:
  case SYS_sendto:
  case SYS_sendmsg:
    return !(flagsOf(Call) & MSG_DONTWAIT) && IsShort() && blocks(Call.Args[0]);
  default:
    return false;
  }
}

/// A peek has taken nothing, so it starts again.
static long finishPeek(const SystemCall &Call, size_t Done) {
  const uint64_t Start = readClock(), Timeout = timeoutOf(Call);
  Outcome Again;
  do {
    Again = repeatCall(Call);
    Done = max(Again.Result, long(Done));
  } while (!Again.IsFinal && readClock() - Start < Timeout);
  return long(Done);
}

/// A new receive would wait for the whole minimum again, and so may poll. So
/// this takes what has come, and looks for more now and then.
static long finishReceive(const SystemCall &Call, size_t Done,
                          size_t ControlRoom) {
  const int Fd = Call.Args[0];
  const size_t Awaited = bytesAwaited(Call);
  const bool IsSocket = isStreamSocket(Fd);
  // A terminal's timeout runs from the latest byte.
  const uint64_t Timeout =
      IsSocket ? timeoutOf(Call) : findTerminalWait(Fd).Timeout;
  const bool CanPoll =
      IsSocket ? socketOption(Fd, SO_RCVLOWAT) == 1 : Timeout != NoTimeout;
  msghdr Plain = {};
  RestOfMessage Rest(Fd, hasMessage(Call) ? *Call.pointer<msghdr>(1) : Plain,
                     flagsOf(Call), hasMessage(Call) ? ControlRoom : 0);
  uint64_t Start = readClock();
  for (iovec Piece; Done < Awaited && !hasEndedAtControl(Call) &&
                    (Piece = nextPiece(Call, Done)).iov_len;) {
    const uint64_t Left = Timeout - min(Timeout, readClock() - Start);
    const long Error =
        awaitDescriptorFor(Call, CanPoll ? Left : min(Left, 10 * Millisecond));
    const size_t Available = bytesAvailable(Fd);
    if (Error == -EINTR || (!Available && (!Error || !Left)))
      break;
    Piece.iov_len = min(Piece.iov_len, Available);
    if (!Available)
      continue;
    const long Count =
        IsSocket ? Rest.receive(Piece)
                 : repeatCall({{Fd, long(Piece.iov_base), long(Piece.iov_len)},
                               SYS_read})
                       .Result;
    if (Count <= 0 && Count != -EAGAIN)
      break;
    Done += max(Count, 0L);
    Start = IsSocket ? Start : readClock();
  }
  return long(Done);
}

long os::finishTransfer(const SystemCall &Call, size_t Done,
                        size_t ControlRoom) {
  if (receives(Call) && !readsEndlessDevice(Call))
    return flagsOf(Call) & MSG_PEEK ? finishPeek(Call, Done)
                                    : finishReceive(Call, Done, ControlRoom);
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
    if (hasVector(Call)) {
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
