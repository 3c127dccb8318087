//===- RelayExports.h - The relay's entry points ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points of libbackstop-rt that an executable's interposers call.
// sigaction and signal come by way of core/Faults.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_RELAYEXPORTS_H
#define BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_RELAYEXPORTS_H

#include "base/Base.h"
#include "os/CallNumbers.h"
#include "os/Signals.h"

#include <setjmp.h>
#include <signal.h>

namespace backstop::splitstack {

using JumpFunction = void(sigjmp_buf, int);
using SystemCallFunction = long(long, long, long, long, long, long, long);

/// Whether the runtime makes system call \p Number in the program's place.
inline bool setsUpSignals(long Number) {
  return os::Call(Number) == os::Call::Sigaction ||
         os::Call(Number) == os::Call::Sigaltstack;
}

struct ExecutableInfo {
  /// The bounds of its protected functions.
  uintptr_t CodeStart, CodeEnd;
  /// libc's __longjmp_chk, in a static executable.
  JumpFunction *CheckedJump;
};

/// Starts the relay from the executable's .preinit_array.
__attribute__((visibility("hidden"))) void
startSignals(char **Envp, JumpFunction *CheckedJump);

} // namespace backstop::splitstack

/// Puts the relay in front of every handler, present and future. Call when the
/// mirror exists and every module is relocated. Only the first call counts. A
/// library passes null.
BACKSTOP_EXPORT void __backstop_splitstack_start_signals_v2(
    const backstop::splitstack::ExecutableInfo *Executable);

/// Stands in for sigaltstack.
BACKSTOP_EXPORT int __backstop_splitstack_sigaltstack_v2(const stack_t *New,
                                                         stack_t *Old);

/// Stands in for syscall, if setsUpSignals() holds of \p Number.
BACKSTOP_EXPORT long __backstop_splitstack_signal_call_v2(long Number, long A,
                                                          long B, long C,
                                                          long D);

/// Stands in for __longjmp_chk.
BACKSTOP_EXPORT void __backstop_splitstack_checked_jump_v1(sigjmp_buf Target,
                                                           int Value);

#endif // BACKSTOP_MECHANISMS_SPLITSTACK_SIGNALS_RELAYEXPORTS_H
