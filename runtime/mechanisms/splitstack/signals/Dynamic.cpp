//===- Dynamic.cpp - Signal start-up of a dynamic executable --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Also defines the longjmp of _FORTIFY_SOURCE ahead of libc's.
//
//===----------------------------------------------------------------------===//

#include "mechanisms/splitstack/signals/Interface.h"

using namespace backstop::splitstack;

static void preinit(int, char **, char **Envp) { startSignals(Envp, nullptr); }

__attribute__((section(".preinit_array"), used)) static auto *Preinit = preinit;

BACKSTOP_EXPORT __attribute__((weak)) void __longjmp_chk(sigjmp_buf Target,
                                                         int Value) {
  __backstop_splitstack_checked_jump_v1(Target, Value);
}
