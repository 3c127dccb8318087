//===- ModuleEarly.cpp - A module before its constructors -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sees to it that a thread has a shadow from the time the module is relocated.
// Code with thread checks asks for one itself. For other code that is done by
// the executable's first resolver, by one that the module has for the purpose,
// and again by each protected resolver.
//
//===----------------------------------------------------------------------===//

#include "core/SetUpFailure.h"
#include "core/StartUp.h"
#include "mechanisms/shadowstack/Module.h"
#include "services/mirror/Provisional.h"

using namespace backstop;

/// Spares a resolver that is bound lazily the system calls.
BACKSTOP_ALWAYS_WRITTEN static bool Started;

BACKSTOP_ALWAYS_WRITTEN static bool IsRelocated;

/// Whether the module is an executable that has a provisional shadow.
BACKSTOP_ALWAYS_WRITTEN static bool IsPrepared;

extern "C" void __backstop_shadowstack_require_provisional() {
  if (!Started && !provisional::ensure())
    failSetUp("no shadow for code that runs before start-up\nHINT: %gs must be "
              "unused, and arch_prctl and mmap allowed\n");
}

/// A failure is left to start-up, which can say more about it.
BACKSTOP_START_UP_STEP(BeforeResolvers, mapWideShadow) {
  if (!Started && !IsPrepared)
    IsPrepared = provisional::ensureWide();
}

BACKSTOP_START_UP_STEP(BeforeStaticLibc, requireProvisionalShadow) {
  __backstop_shadowstack_require_provisional();
}

BACKSTOP_START_UP_STEP(MirrorUsers, startParallelLayout) {
  __backstop_mirror_start_v1(Envp);
}

/// Continues EnterThread.S.
extern "C" void __backstop_shadowstack_serve_thread() {
  if (!enterMirror(IsRelocated))
    __backstop_shadowstack_require_provisional();
}

static void markStarted() { Started = true; }

extern "C" {
/// Resolvers like this one run after the module's other data relocations.
__attribute__((used, zero_call_used_regs("all-gpr"))) static auto
resolveMarkStarted() -> void (*)() {
  IsRelocated = true;
  if (!IsPrepared)
    provisional::ensure();
  return markStarted;
}

__attribute__((ifunc("resolveMarkStarted"))) void
__backstop_shadowstack_mark_started();
}

void shadowstack::startModule(char **Envp) {
  if (Started)
    return;
  __backstop_mirror_start_v1(Envp);
  __backstop_shadowstack_mark_started();
}
