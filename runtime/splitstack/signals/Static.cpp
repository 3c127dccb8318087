//===- Static.cpp - Signal start-up of a static executable ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Also stands in for the longjmp of _FORTIFY_SOURCE, which the driver wraps.
//
//===----------------------------------------------------------------------===//

#include "splitstack/signals/Interface.h"

using namespace backstop::splitstack;

extern "C" JumpFunction __real___longjmp_chk;

static void preinit(int Argc, char **Argv, char **Envp) {
  startSignals(Argc, Argv, Envp, __real___longjmp_chk, nullptr);
}

__attribute__((section(".preinit_array"), used)) static auto *Preinit = preinit;

extern "C" __attribute__((weak)) void __wrap___longjmp_chk(sigjmp_buf Target,
                                                           int Value) {
  __backstop_splitstack_checked_jump_v1(Target, Value);
}
