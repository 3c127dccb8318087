//===- Dynamic.cpp - Signal start-up of a dynamic executable --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Also defines the longjmp of _FORTIFY_SOURCE ahead of libc's.
//
//===----------------------------------------------------------------------===//

#include "splitstack/signals/Interface.h"

#include <dlfcn.h>

using namespace backstop::splitstack;

static void preinit(int Argc, char **Argv, char **Envp) {
  auto *FindObject =
      reinterpret_cast<FindFunction *>(dlsym(RTLD_NEXT, "_dl_find_object"));
  startSignals(
      Argc, Argv, Envp,
      reinterpret_cast<JumpFunction *>(dlsym(RTLD_NEXT, "__longjmp_chk")),
      FindObject);
}

__attribute__((section(".preinit_array"), used)) static auto *Preinit = preinit;

BACKSTOP_EXPORT __attribute__((weak)) void __longjmp_chk(sigjmp_buf Target,
                                                         int Value) {
  __backstop_splitstack_checked_jump_v1(Target, Value);
}
