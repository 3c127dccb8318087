//===- ControlMessages.cpp - Control messages of a receive in parts -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/ControlMessages.h"
#include "os/InterruptedCall.h"
#include "os/Peek.h"
#include "os/linux/Descriptors.h"
#include "os/linux/Syscall.h"

#include <netinet/in.h>

using namespace backstop;
using namespace backstop::os;

namespace {
/// With SO_PASSCRED, this is the first control message.
struct Sender {
  alignas(cmsghdr) char Header[CMSG_LEN(0)];
  ucred Credentials;
};
} // namespace

constexpr size_t SenderLength = CMSG_LEN(sizeof(ucred));

int os::prepareReceive(decltype(recvmsg) *Receive, int Fd, uintptr_t Message,
                       int Flags) {
  msghdr Given;
  if (Flags & (MSG_DONTWAIT | MSG_PEEK | MSG_OOB | MSG_ERRQUEUE) ||
      !peek(Message, Given) || !Given.msg_control)
    return 0;
  const size_t Room =
      min(Given.msg_controllen, (size_t(1) << ControlRoomBits) - 1);
  if (!(Flags & MSG_WAITALL) || !socketOption(Fd, SO_PASSCRED))
    return Room;
  if (Room < SenderLength || !isStreamSocket(Fd))
    return 0;
  char Byte;
  iovec Piece = {&Byte, 1};
  msghdr Probe = {nullptr, 0, &Piece, 1, Given.msg_control, SenderLength, 0};
  if (Receive(Fd, &Probe, MSG_PEEK) < 0)
    return -1;
  return Probe.msg_controllen ? Room : 0;
}

/// Whether each part of a stream has such a message, and the last one counts.
static bool isRepeated(const cmsghdr &Header) {
  constexpr int ProcessDescriptor = 4; // SCM_PIDFD
  return Header.cmsg_level == IPPROTO_TCP ||
         (Header.cmsg_level == SOL_SOCKET && Header.cmsg_type != SCM_RIGHTS &&
          Header.cmsg_type != ProcessDescriptor);
}

bool os::hasFinalControl(const msghdr &Message) {
  const auto *Start = static_cast<const char *>(Message.msg_control);
  cmsghdr Header;
  for (size_t At = 0; At + sizeof(Header) <= Message.msg_controllen;
       At += CMSG_ALIGN(max(Header.cmsg_len, sizeof(Header)))) {
    copyBytes(&Header, Start + At, sizeof(Header));
    if (!isRepeated(Header))
      return true;
  }
  return Message.msg_control && Message.msg_flags & MSG_CTRUNC;
}

RestOfMessage::RestOfMessage(int Fd, msghdr &Message, int Flags, size_t Room)
    : Message(Message), Room(Room), Fd(Fd), Flags(Flags) {
  if (!Room || !socketOption(Fd, SO_PASSCRED))
    return;
  HasSender = Flags & MSG_WAITALL;
  if (!HasSender)
    this->Room = 0;
  else if (!Message.msg_controllen)
    Message.msg_controllen = min(Room, sizeof(Sender));
}

/// That is so if it has another sender, or brings control messages for which no
/// room is known.
bool RestOfMessage::belongsToNextCall(iovec Piece) const {
  if (!Message.msg_control || (Room && !HasSender))
    return false;
  Sender First, Next;
  msghdr Probe = {nullptr, 0, &Piece, 1, &Next, Room ? SenderLength : 0, 0};
  if (sys(SYS_recvmsg, Fd, &Probe, MSG_PEEK | MSG_DONTWAIT) <= 0)
    return false;
  if (!Room)
    return Probe.msg_flags & MSG_CTRUNC;
  copyBytes(&First, Message.msg_control, SenderLength);
  return First.Credentials.pid != Next.Credentials.pid ||
         First.Credentials.uid != Next.Credentials.uid ||
         First.Credentials.gid != Next.Credentials.gid;
}

long RestOfMessage::receive(iovec Piece) {
  if (belongsToNextCall(Piece))
    return 0;
  // A sandbox that allows the program's plain receive may forbid recvmsg.
  if (!Room)
    return sys(SYS_recvfrom, Fd, Piece.iov_base, Piece.iov_len,
               Flags | MSG_DONTWAIT, 0, 0);
  msghdr Part = {nullptr, 0, &Piece, 1, Message.msg_control, Room, 0};
  const long Count = sys(SYS_recvmsg, Fd, &Part, Flags | MSG_DONTWAIT);
  if (Count > 0 && Part.msg_controllen)
    Message.msg_controllen = Part.msg_controllen;
  if (Count > 0)
    Message.msg_flags |= Part.msg_flags & MSG_CTRUNC;
  return Count;
}
