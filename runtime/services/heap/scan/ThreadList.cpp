//===- ThreadList.cpp - The threads of the process ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/heap/scan/ThreadList.h"
#include "core/Print.h"
#include "os/Files.h"
#include "os/Signals.h"
#include "os/ThreadList.h"
#include "os/glibc/Threads.h"

namespace backstop::heap {

/// Whether the latest list has come from /proc.
static bool UsesProc = true;

long forEachThread(void (*Visit)(unsigned Id)) {
  // A /proc that does not list this thread belongs to another PID namespace.
  const unsigned Self = os::threadId();
  bool HasSelf = false;
  const long Error = os::forEachThread([&](unsigned Id) {
    HasSelf |= Id == Self;
    Visit(Id);
  });
  if (Error && !isMissing(Error))
    return Error;
  UsesProc = HasSelf;
  return HasSelf ? 0 : libc::forEachThread(Visit);
}

ThreadState stateOf(unsigned Id) {
  char Path[48], Text[256];
  format(Path, sizeof(Path), "/proc/self/task/%u/stat", Id);
  if (!UsesProc || os::readFile(Path, Text, sizeof(Text)) <= 0)
    return os::signalThread({uint32_t(os::processId()), Id}, 0) == -ESRCH
               ? ThreadState::Harmless
               : ThreadState::Runnable;
  constexpr unsigned StateField = 3, FlagsField = 9;
  const char State = *os::findStatField(Text, StateField);
  const char *Flags = os::findStatField(Text, FlagsField);
  // These are PF_IO_WORKER, of io_uring, and PF_USER_WORKER, of vhost and KVM.
  constexpr uint64_t KernelWorker = 0x10 | 0x4000;
  if (State == 'Z' || State == 'X' || consumeNumber(Flags, 10) & KernelWorker)
    return ThreadState::Harmless;
  return State == 'R' ? ThreadState::Runnable : ThreadState::Asleep;
}

} // namespace backstop::heap
