//===- Dynamic.cpp - Signal start-up of a dynamic executable --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Also defines the longjmp of _FORTIFY_SOURCE ahead of libc's.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "mechanisms/splitstack/signals/RelayExports.h"

using namespace backstop::splitstack;

BACKSTOP_START_UP_STEP(Signals, startRelay) { startSignals(Envp, nullptr); }

BACKSTOP_EXPORT __attribute__((weak)) void __longjmp_chk(sigjmp_buf Target,
                                                         int Value) {
  __backstop_splitstack_checked_jump_v1(Target, Value);
}
