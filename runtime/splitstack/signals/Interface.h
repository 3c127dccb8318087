//===- Interface.h - What the signal relay offers to executables -*- C++
//-*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points of libbackstop-rt that an executable's interposers call.
// sigaction and signal come by way of common/Faults.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_SPLITSTACK_SIGNALS_INTERFACE_H
#define BACKSTOP_SPLITSTACK_SIGNALS_INTERFACE_H

#include "common/Base.h"

#include <setjmp.h>
#include <signal.h>

namespace backstop::splitstack {

using JumpFunction = void(sigjmp_buf, int);
using FindFunction = int(uintptr_t Address, void *Result);

struct ExecutableInfo {
  /// The bounds of its protected functions.
  uintptr_t CodeStart, CodeEnd;
  /// libc's __longjmp_chk.
  JumpFunction *CheckedJump;
  /// Its _dl_find_object, from glibc 2.35; else null.
  FindFunction *FindObject;
};

/// Starts the relay from the executable's .preinit_array.
__attribute__((visibility("hidden"))) void
startSignals(int Argc, char **Argv, char **Envp, JumpFunction *CheckedJump,
             FindFunction *FindObject);

} // namespace backstop::splitstack

/// Puts the relay in front of every handler, present and future. Call once,
/// when the mirror exists.
BACKSTOP_EXPORT void __backstop_splitstack_start_signals_v1(
    const backstop::splitstack::ExecutableInfo &Executable);

/// Stands in for the system call, and returns as sys() does.
BACKSTOP_EXPORT long __backstop_splitstack_sigaltstack_v1(const stack_t *New,
                                                          stack_t *Old);

/// Stands in for __longjmp_chk.
BACKSTOP_EXPORT void __backstop_splitstack_checked_jump_v1(sigjmp_buf Target,
                                                           int Value);

#endif // BACKSTOP_SPLITSTACK_SIGNALS_INTERFACE_H
