//===- Early.cpp - Entries before start-up --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code can run before its module has started: in an ifunc resolver,
// as a malloc that the loader calls, or from another library's constructor. The
// module starts as soon as the runtime can. Until then each entry comes here.
//
//===----------------------------------------------------------------------===//

#include "core/SetUpFailure.h"
#include "mechanisms/splitstack/Module.h"
#include "os/glibc/Process.h"
#include "services/mirror/Module.h"

using namespace backstop;
using namespace backstop::splitstack;

namespace {
enum class Phase : char {
  Unrelocated,
  /// Relocated before libc had an environment, so along with the program. Once
  /// libc has one, every module is relocated.
  LoadedFirst,
  /// Relocated by dlopen, or in a static program.
  LoadedLater,
};
} // namespace

BACKSTOP_ALWAYS_WRITTEN static Phase Progress;

extern "C" {
/// Resolvers like this one run after the module's other data relocations.
__attribute__((used)) static auto noteRelocation() -> void (*)() {
  Progress = libc::environment() ? Phase::LoadedLater : Phase::LoadedFirst;
  return [] {};
}

__attribute__((ifunc("noteRelocation"))) void
__backstop_splitstack_do_nothing();
}

void splitstack::keepRelocationResolver() {
  __backstop_splitstack_do_nothing();
}

static bool mayStart() {
  if (Progress == Phase::Unrelocated)
    return false;
  // Otherwise dlopen may yet fail, and take the runtime away.
  return __backstop_splitstack_mirror_origin_v1() ||
         (Progress == Phase::LoadedFirst && libc::environment());
}

__attribute__((noinline)) static void requireEarlySlots(uintptr_t Sp) {
  if (!State.Origin) {
    const uintptr_t Origin = obtainEarly(/*PrefersWhole=*/IsExecutable).Origin;
    if (!Origin)
      failSetUp();
    Update Alone;
    if (!State.Origin)
      State.Origin = Origin - BACKSTOP_SKEW;
  }
  mapEarly(State.Origin + BACKSTOP_SKEW, Sp);
}

/// Continues Enter.S.
extern "C" void __backstop_splitstack_serve_early(uintptr_t Sp) {
  if (mayStart())
    splitstack::startModule(nullptr);
  if (State.Ready)
    return;
  requireEarlySlots(Sp);
  forgetOrigin(ObtainDepth);
}
