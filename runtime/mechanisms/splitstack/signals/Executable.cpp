//===- Executable.cpp - What an executable has for signals ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starts the relay before any constructor, and stands in for the functions that
// would get round it. Definitions are weak, so a program's own take their
// place.
//
//===----------------------------------------------------------------------===//

#include "core/Faults.h"
#include "mechanisms/splitstack/Module.h"
#include "mechanisms/splitstack/signals/RelayExports.h"

using namespace backstop;

#pragma GCC visibility push(hidden)
extern "C" {
extern const char __backstop_splitstack_code_start[],
    __backstop_splitstack_code_end[];
}
#pragma GCC visibility pop

void splitstack::startSignals(char **Envp, JumpFunction *CheckedJump) {
  startModule(Envp);
  const ExecutableInfo Executable = {
      uintptr_t(__backstop_splitstack_code_start),
      uintptr_t(__backstop_splitstack_code_end), CheckedJump};
  __backstop_splitstack_start_signals_v2(&Executable);
  // Every module is relocated by now, and the seal is not yet applied.
  runConstructor(Envp);
}

/// compiler-rt's sigaltstack is weak too, and jumps to this name.
BACKSTOP_EXPORT int __interceptor_sigaltstack(const stack_t *New,
                                              stack_t *Old) noexcept {
  return __backstop_splitstack_sigaltstack_v2(New, Old);
}

// NOLINTBEGIN(readability-identifier-naming)
BACKSTOP_EXPORT
__attribute__((weak, alias("__interceptor_sigaltstack"))) int
sigaltstack(const stack_t *, stack_t *) noexcept;

BACKSTOP_EXPORT __attribute__((weak)) int
siginterrupt(int Signal, int Interrupts) noexcept {
  return __backstop_siginterrupt_v1(Signal, Interrupts);
}
// NOLINTEND(readability-identifier-naming)
