//===- SleepingCall.cpp - The system call that a thread sleeps in ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Files.h"
#include "os/InterruptedCall.h"

using namespace backstop;

os::SleepingCall os::findSleepingCall(unsigned Thread) {
  char Path[] = "/proc/self/task/0000000000/syscall";
  char *Digit = Path + stringLength("/proc/self/task/");
  for (unsigned Place = 1000000000; Place; Place /= 10)
    if (Thread >= Place)
      *Digit++ = char('0' + Thread / Place % 10);
  copyBytes(Digit, "/syscall", sizeof("/syscall"));

  // The number comes first. The stack pointer and the address come last, in
  // hexadecimal.
  char Line[192];
  SleepingCall Call;
  if (readFile(Path, Line, sizeof(Line)) <= 0 || *Line < '0' || *Line > '9')
    return Call;
  const char *Cursor = Line;
  Call.Number = int(consumeNumber(Cursor, 10));
  while (*(Cursor = findOrEnd(Cursor, 'x'))) {
    Call.Sp = Call.Pc;
    Call.Pc = consumeNumber(++Cursor, 16);
  }
  return Call;
}
