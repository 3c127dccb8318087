//===- ModuleEntry.cpp - The mirror before start-up -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Protected code can run before the runtime can: in an ifunc resolver, as a
// malloc that the loader calls, or from another library's constructor. Its
// module then makes the mirror itself.
//
//===----------------------------------------------------------------------===//

#include "core/SetUpFailure.h"
#include "os/glibc/Process.h"
#include "services/mirror/Module.h"
#include "services/mirror/slots/Stacks.h"

using namespace backstop;

// Init.cpp and Executable.cpp define these as true, if the module links them.
__attribute__((weak)) extern const bool backstop::HasOwnRuntime = false;
__attribute__((weak)) extern const bool backstop::IsExecutable = false;

intptr_t backstop::enterMirror(bool IsRelocated) {
  auto *Enter = ifRelocated(&__backstop_mirror_enter_v2);
  // An executable starts before every constructor, and a static one has no
  // thread-local storage until shortly before that.
  return Enter ? Enter(!IsExecutable && (IsRelocated || !HasOwnRuntime)) : 0;
}

static bool mayHaveThreads() {
  if (IsExecutable)
    return false;
  // libc has no environment while the program itself is being loaded, nor while
  // dlmopen loads another libc.
  return !os::isMainThread() || !ifRelocated(&libc::environment()) ||
         !ifRelocated(&libc::singleThreadedFlag()) ||
         (libc::environment() && !libc::isSingleThreaded());
}

ObtainedMirror backstop::obtainEarly(bool PrefersWhole) {
  return obtainMirror({PrefersWhole, mayHaveThreads(), /*Seed=*/0});
}

void backstop::mapEarly(uintptr_t Origin, uintptr_t Sp) {
  if (mapWindow(Origin, windowAround(Sp)))
    failSetUp();
}
