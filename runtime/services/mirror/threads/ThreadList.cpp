//===- ThreadList.cpp - The process's threads -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/threads/ThreadList.h"
#include "core/Print.h"

using namespace backstop;

SignalSet backstop::signalMaskOfThread(uint32_t Thread) {
  char Text[512];
  format(Text, sizeof(Text), "/proc/self/task/%u/stat", Thread);
  if (failed(os::readFile(Text, Text, sizeof(Text))))
    return 0;
  // The second field is the thread's name, which may hold any character.
  constexpr unsigned MaskField = 32;
  const char *Found = nullptr;
  unsigned Field = 0;
  for (const char *At = Text; *At; ++At) {
    if (*At == ')')
      Field = 2;
    else if (*At == ' ' && ++Field == MaskField)
      Found = At + 1;
  }
  return Found ? consumeNumber(Found, 10) : 0;
}
