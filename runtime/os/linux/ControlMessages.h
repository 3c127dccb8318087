//===- ControlMessages.h - Control messages of a receive in parts ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A signal that cuts recvmsg short makes the kernel overwrite the size of the
// room for control messages, and drop the sender's credentials. So a stand-in
// notes the first, and peeks at the second, which stay in the program's buffer.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_OS_LINUX_CONTROLMESSAGES_H
#define BACKSTOP_OS_LINUX_CONTROLMESSAGES_H

#include "base/Base.h"

#include <sys/socket.h>

namespace backstop::os {

/// prepareReceive() returns a number of at most this many bits.
constexpr unsigned ControlRoomBits = 14;

/// Whether \p Message has a control message at which a receive may end, as it
/// does at descriptors.
bool hasFinalControl(const msghdr &Message);

/// Receives the rest of a recvmsg on a stream.
class RestOfMessage {
public:
  /// \p Room is what prepareReceive() has returned, or zero.
  RestOfMessage(int Fd, msghdr &Message, int Flags, size_t Room);

  /// Does not wait. Returns the count, an error, or zero if the data belongs to
  /// the next call.
  long receive(iovec Piece);

private:
  bool belongsToNextCall(iovec Piece) const;

  msghdr &Message;
  size_t Room;
  const int Fd, Flags;
  bool HasSender = false;
};

} // namespace backstop::os

#endif // BACKSTOP_OS_LINUX_CONTROLMESSAGES_H
