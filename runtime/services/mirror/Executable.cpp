//===- Executable.cpp - What every protected executable has ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starts the mirror before any constructor, and makes it sparse for Go.
//
//===----------------------------------------------------------------------===//

#include "core/AddressLimit.h"
#include "core/StartUp.h"
#include "services/mirror/Module.h"

using namespace backstop;

const bool backstop::IsExecutable = true;

/// FirstResolver.S and StaticStart.S call this, before relocation.
extern "C" __attribute__((zero_call_used_regs("all-gpr"))) void
__backstop_mirror_prepare_executable() {
  runStage(Stage::BeforeResolvers, nullptr, nullptr);
}

BACKSTOP_START_UP_STEP(Threads, startMirrorByDefault) {
  __backstop_mirror_start_by_default_v2(Envp);
}

/// A program that has Go's runtime defines this function.
// NOLINTNEXTLINE(readability-identifier-naming)
BACKSTOP_EXPORT __attribute__((weak)) void x_cgo_init();

/// Go makes its system calls in assembly, so a limit would come unannounced.
BACKSTOP_START_UP_STEP(Signals, makeWayForGo) {
  if (x_cgo_init)
    announceLimit();
}
