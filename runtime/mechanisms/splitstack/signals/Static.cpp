//===- Static.cpp - Signal start-up of a static executable ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Also stands in for the longjmp of _FORTIFY_SOURCE, which the driver wraps.
//
//===----------------------------------------------------------------------===//

#include "core/StartUp.h"
#include "mechanisms/splitstack/signals/RelayExports.h"

using namespace backstop::splitstack;

extern "C" JumpFunction __real___longjmp_chk;

BACKSTOP_START_UP_STEP(Signals, startRelay) {
  startSignals(Envp, __real___longjmp_chk);
}

extern "C" __attribute__((weak)) void __wrap___longjmp_chk(sigjmp_buf Target,
                                                           int Value) {
  __backstop_splitstack_checked_jump_v1(Target, Value);
}
