//===- Gather.cpp - The pointers in I/O vectors and messages --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel follows the pointers in these structures. A count that it would
// reject is left for it to reject.
//
//===----------------------------------------------------------------------===//

#include "services/checks/Arguments.h"

#include <sys/uio.h>

using namespace backstop;

static void checkBuffer(const Checker &Guard, const void *Start, size_t Size,
                        PointerUse Use) {
  if (Size)
    Guard.check(Start, Use);
}

void backstop::checkVector(const Checker &Guard, const iovec *Vector,
                           size_t Count, PointerUse Use) {
  if (!Vector || Count > UIO_MAXIOV)
    return;
  checkBuffer(Guard, Vector, Count, Reading);
  for (size_t I = 0; I < Count; ++I)
    checkBuffer(Guard, Vector[I].iov_base, Vector[I].iov_len, Use);
}

void backstop::checkMessage(const Checker &Guard, const msghdr *Message,
                            PointerUse Use) {
  if (!Message)
    return;
  // The kernel stores lengths and flags in the header of a message received.
  Guard.check(Message, {/*Reads=*/true, Use.Writes});
  checkBuffer(Guard, Message->msg_name, Message->msg_namelen, Use);
  checkBuffer(Guard, Message->msg_control, Message->msg_controllen, Use);
  checkVector(Guard, Message->msg_iov, Message->msg_iovlen, Use);
}
