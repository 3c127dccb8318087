//===- ModuleEarly.cpp - Slots before start-up ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sees to it that a thread has slots from the time the module is relocated.
// Code with window checks asks for them itself. For other code that is done by
// the executable's first resolver, by one that the module has for the purpose,
// and again by each protected resolver.
//
//===----------------------------------------------------------------------===//

#include "core/SetUpFailure.h"
#include "core/StartUp.h"
#include "mechanisms/shadowstack/Module.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

/// Spares a resolver that is bound lazily the system calls.
BACKSTOP_ALWAYS_WRITTEN static bool Started;

BACKSTOP_ALWAYS_WRITTEN static bool IsRelocated;

/// Whether the thread that loads the module has slots.
BACKSTOP_ALWAYS_WRITTEN static bool IsPrepared;

bool shadowstack::isRelocated() { return IsRelocated; }

static uintptr_t here() { return uintptr_t(__builtin_frame_address(0)); }

__attribute__((noinline)) static void mapEarlySlots() {
  const ObtainedMirror Found = obtainEarly(/*PrefersWhole=*/IsExecutable);
  if (Found.Error)
    failSetUp("no shadow for code that runs before start-up\nHINT: %gs must be "
              "unused, and arch_prctl and mmap allowed; or build with "
              "-fsanitize-shadowstack-layout=traditional\n");
  mapEarly(Found.Origin, here());
}

void shadowstack::requireEarlySlots() {
  if (Started)
    return;
  mapEarlySlots();
  forgetOrigin(ObtainDepth);
}

__attribute__((noinline)) static bool prepare() {
  const ObtainedMirror Found = obtainEarly(/*PrefersWhole=*/true);
  return !Found.Error &&
         !(IsExecutable ? mapMainStack(Found.Origin, here())
                        : mapWindow(Found.Origin, windowAround(here())));
}

void shadowstack::prepareForUncheckedCode() {
  if (Started || IsPrepared)
    return;
  IsPrepared = prepare();
  forgetOrigin(ObtainDepth);
}

BACKSTOP_START_UP_STEP(BeforeResolvers, prepareMirror) {
  shadowstack::prepareForUncheckedCode();
}

BACKSTOP_START_UP_STEP(BeforeStaticLibc, requireMirror) {
  if (!IsPrepared)
    shadowstack::requireEarlySlots();
}

BACKSTOP_START_UP_STEP(MirrorUsers, startParallelLayout) {
  __backstop_mirror_start_v2(Envp);
  __backstop_mirror_require_segment_v1();
}

static void markStarted() { Started = true; }

extern "C" {
/// Resolvers like this one run after the module's other data relocations.
__attribute__((used)) static auto resolveMarkStarted() -> void (*)() {
  IsRelocated = true;
  return markStarted;
}

__attribute__((ifunc("resolveMarkStarted"))) void
__backstop_shadowstack_mark_started();
}

void shadowstack::startModule(char **Envp) {
  if (Started)
    return;
  __backstop_mirror_start_v2(Envp);
  __backstop_mirror_require_segment_v1();
  __backstop_shadowstack_mark_started();
}
