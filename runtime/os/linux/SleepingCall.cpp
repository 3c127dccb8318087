//===- SleepingCall.cpp - The system call that a thread sleeps in ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Files.h"
#include "os/InterruptedCall.h"
#include "os/linux/Waiting.h"

using namespace backstop;

/// Also sets \p Whole, if the thread is in a call.
static os::SleepingCall readCall(unsigned Thread, os::SystemCall &Whole) {
  char Path[] = "/proc/self/task/0000000000/syscall";
  char *Digit = Path + stringLength("/proc/self/task/");
  for (unsigned Place = 1000000000; Place; Place /= 10)
    if (Thread >= Place)
      *Digit++ = char('0' + Thread / Place % 10);
  copyBytes(Digit, "/syscall", sizeof("/syscall"));

  // The number comes first. The arguments, the stack pointer and the address
  // follow in hexadecimal.
  char Line[192];
  if (os::readFile(Path, Line, sizeof(Line)) <= 0 || *Line < '0' || *Line > '9')
    return {};
  const char *Cursor = Line;
  auto Next = [&] {
    Cursor = findOrEnd(Cursor, 'x');
    return *Cursor ? consumeNumber(++Cursor, 16) : 0;
  };
  Whole.Number = long(consumeNumber(Cursor, 10));
  for (long &Argument : Whole.Args)
    Argument = long(Next());
  return {int(Whole.Number), uint32_t(Next()), uint32_t(Next())};
}

os::SleepingCall os::findSleepingCall(unsigned Thread) {
  SystemCall Unused;
  return readCall(Thread, Unused);
}

bool os::wouldLoseProgress(unsigned Thread, bool IfAwake) {
  SystemCall Call;
  return readCall(Thread, Call).Number < 0 ? IfAwake : hasProgressToLose(Call);
}
