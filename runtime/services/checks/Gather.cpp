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

static void checkBuffer(const Checker &Guard, const void *Start, size_t Size) {
  if (Size)
    Guard.check(Start);
}

void backstop::checkVector(const Checker &Guard, const iovec *Vector,
                           size_t Count) {
  if (!Vector || Count > UIO_MAXIOV)
    return;
  checkBuffer(Guard, Vector, Count);
  for (size_t I = 0; I < Count; ++I)
    checkBuffer(Guard, Vector[I].iov_base, Vector[I].iov_len);
}

void backstop::checkMessage(const Checker &Guard, const msghdr *Message) {
  if (!Message)
    return;
  Guard.check(Message);
  checkBuffer(Guard, Message->msg_name, Message->msg_namelen);
  checkBuffer(Guard, Message->msg_control, Message->msg_controllen);
  checkVector(Guard, Message->msg_iov, Message->msg_iovlen);
}
