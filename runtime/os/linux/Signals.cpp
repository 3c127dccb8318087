//===- Signals.cpp - Signal masks -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "os/Signals.h"

using namespace backstop;

SignalSet os::setSignalMask(SignalSet Blocked) {
  SignalSet Previous = 0;
  changeSignalMask(SIG_SETMASK, &Blocked, &Previous);
  return Previous;
}
