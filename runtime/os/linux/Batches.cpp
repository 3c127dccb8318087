//===- Batches.cpp - Batches that a signal cuts short ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/linux/Batches.h"
#include "os/linux/Descriptors.h"
#include "os/linux/Syscall.h"

#include <sys/socket.h>
#include <sys/uio.h>

using namespace backstop;
using namespace backstop::os;

bool os::isBatch(const SystemCall &Call) {
  return Call.Number == SYS_sendmmsg || Call.Number == SYS_recvmmsg;
}

static size_t countOf(const SystemCall &Call) {
  const unsigned Given = Call.Args[2];
  return Call.Number == SYS_sendmmsg ? min<size_t>(Given, UIO_MAXIOV) : Given;
}

/// Returns the call that would transfer \p Message alone.
static SystemCall callFor(const SystemCall &Batch, mmsghdr &Message) {
  return {{Batch.Args[0], long(&Message.msg_hdr), Batch.Args[3]},
          Batch.Number == SYS_sendmmsg ? SYS_sendmsg : SYS_recvmsg};
}

bool os::isShortBatch(const SystemCall &Call, size_t Done) {
  if (Call.Args[3] & (MSG_DONTWAIT | MSG_WAITFORONE) || !blocks(Call.Args[0]))
    return false;
  mmsghdr &Last = Call.pointer<mmsghdr>(1)[Done - 1];
  return Done < countOf(Call) ||
         isShortTransfer(callFor(Call, Last), Last.msg_len);
}

/// Whether recvmmsg has ended for another reason than a signal. Linux may leave
/// the reason in the socket, where even a signal would make the next call fail.
static bool hasReceiveEnded(const SystemCall &Call) {
  constexpr int RestartSystemCall = 512;
  const int Error = socketOption(Call.Args[0], SO_ERROR);
  const timespec *Left = Call.pointer<timespec>(4);
  return (Error && Error != EINTR && Error != RestartSystemCall) ||
         (Left && !Left->tv_sec && !Left->tv_nsec);
}

long os::finishBatch(const SystemCall &Call, size_t Done) {
  mmsghdr *Messages = Call.pointer<mmsghdr>(1);
  for (Outcome Part = {long(Done), false}; !Part.IsFinal;) {
    if (Part.Result > 0) {
      const bool HasEnded =
          Done == countOf(Call) ||
          (Call.Number == SYS_recvmmsg && hasReceiveEnded(Call));
      mmsghdr &Last = Messages[Done - 1];
      const SystemCall Single = callFor(Call, Last);
      if (isShortTransfer(Single, Last.msg_len))
        Last.msg_len = finishTransfer(Single, Last.msg_len);
      if (HasEnded || isShortTransfer(Single, Last.msg_len))
        break;
    }
    // Linux leaves an error that ends a batch for the next call.
    if (awaitDescriptor(Call, /*Waited=*/0) ||
        (Call.Number == SYS_recvmmsg && hasError(Call.Args[0])))
      break;
    SystemCall Rest = Call;
    Rest.Args[1] = long(Messages + Done);
    Rest.Args[2] = long(countOf(Call) - Done);
    Part = repeatCall(Rest);
    Done += max(Part.Result, 0L);
  }
  return long(Done);
}
