//===- ThreadList.cpp - The process's threads -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "services/mirror/threads/ThreadList.h"
#include "core/Print.h"
#include "os/ThreadList.h"

using namespace backstop;

bool backstop::mayBlockFaults(uint32_t Thread) {
  char Text[512];
  format(Text, sizeof(Text), "/proc/self/task/%u/stat", Thread);
  if (failed(os::readFile(Text, Text, sizeof(Text))))
    return true;
  constexpr unsigned MaskField = 32;
  const char *Mask = os::findStatField(Text, MaskField);
  return consumeNumber(Mask, 10) & signalBit(SIGSEGV);
}
